"""The PyTorch classifiers. Each mode prints a Markdown table.

quality  trains on the three tasks of Shen's thesis and scores under its protocol
loss     top-1 of the models that `quality` left in --models, as shipped and in plain PyTorch
speed    documents a second, as shipped and in plain PyTorch, on one thread (or on a GPU where there is one)

Plain PyTorch is the same weights in float32, on batches of 32 in arrival order, each padded to its longest text.
"""

import sys
from functools import partial
from pathlib import Path

import harness
import numpy as np
import thesis_tasks
import torch

from tagwright import Tagger
from tagwright.batching import batches
from tagwright.tagging.categories import transformer
from tagwright.tagging.categories.neural.encoder_input import running_texts
from tagwright.tagging.categories.neural.neural_training import padded
from tagwright.tagging.categories.neural.weight_changes import apply_changes
from tagwright.tagging.categories.neural.word_layers import Network
from tagwright.tagging.categories.support.known_words import opening_words
from tagwright.tagging.compute.model_arrays import load_arrays
from tagwright.tagging.embeddings.devices import device
from tagwright.tagging.embeddings.encoder import load
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.training import train

WORD_NETWORKS = ["cnn-bilstm", "cnn", "lstm"]
# Written once, from the thesis's table of which newsgroups each class holds.
NINE_CLASSES = {
    "computer": "Computer hardware, software, operating systems and graphics",
    "science": "Science and technology: space, electronics and cryptography",
    "politics": "Politics, government, gun laws and the Middle East",
    "sport": "Sport: baseball and hockey games, teams and players",
    "automobile": "Cars and motorcycles, driving and riding",
    "religion": "Religion, Christianity, the Bible and faith",
    "medicine": "Medicine, diseases, doctors and treatments",
    "sales": "Items offered for sale, with prices and shipping",
    "atheism": "Atheism and arguments against the existence of God",
}
PLAIN_BATCH = 32


def texts_of(documents):
    return [Text(document["title"], document["text"]) for document in documents]


def tagger_for(args, task, method, learn, options=None, models=None):
    """Without `options`, a model that is already in --models."""
    if method == "zero-shot":
        described = task == "nine-classes" and not args.names_only
        labels = NINE_CLASSES if described else sorted({document["labels"][0] for document in learn})
        return Tagger({"taggers": {"categories": {"method": method, "labels": labels}}})
    folder = (models or args.models or args.scratch) / f"{method}-{task}"
    if options is not None:
        vectors = {"vectors": args.vectors} if args.vectors and method in WORD_NETWORKS else {}
        labels = [document["labels"] for document in learn]
        train(method, texts_of(learn), labels, folder, options | vectors, show_epoch)
    return Tagger(method=method, model=folder)


def show_epoch(step, done, total):
    if not done:
        print(step, file=sys.stderr)


def plain_word_network(method):
    weights = {name: torch.from_numpy(array) for name, array in load_arrays(method.options.model).items()}
    network = Network(weights["embedding.weight"].float(), method.layers_type, len(method.labels)).eval()
    network.load_state_dict(weights, strict=False)
    network.to(device())
    return lambda batch: network(
        *padded([method.words.ids(words) for words in opening_words(batch, method.max_tokens)], 1, device())
    )


def plain_encoder(source, max_tokens, weight, bias=0, changes=None):
    tokenizer, model = load(source)
    apply_changes(changes or {}, model)
    model.to(device()).eval()

    def scores(batch):
        inputs = tokenizer(running_texts(batch), padding=True, truncation=True, max_length=max_tokens)
        ids, mask = (torch.tensor(inputs[name], device=device()) for name in ("input_ids", "attention_mask"))
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
        means = (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return torch.from_numpy(means.cpu().numpy() @ weight.T + bias)

    return scores


def plain(tagger, name):
    """A function from documents to their best labels."""
    method = tagger.stages["categories"].method
    if name == "zero-shot":
        scores = plain_encoder(method.options.encoder, method.options.max_tokens, method.vectors)
    elif name == "transformer":
        folder = method.options.model
        source = transformer.Layout.read(folder).encoder or folder / transformer.ENCODER_FOLDER
        changes = load_arrays(folder)
        scores = plain_encoder(source, method.max_tokens, method.weight, method.bias, changes)
    else:
        scores = plain_word_network(method)

    @torch.inference_mode()
    def predict(documents):
        parts = (scores(Batch(part)).argmax(dim=1).tolist() for part in batches(texts_of(documents), PLAIN_BATCH))
        return [[method.labels[best]] for part in parts for best in part]

    return predict


def cases(args, methods):
    for task in args.tasks or thesis_tasks.REPORTED:
        if task in thesis_tasks.REPORTED:
            learn, test = thesis_tasks.split(args.shared, task)
        else:
            learn, test = (thesis_tasks.labelled(args.shared, task, part) for part in ("train", "test"))
        yield from ((task, method, learn, test[: args.documents]) for method in args.methods or methods)


def measured(args, test, predicted):
    return args.score.category_scores([document["labels"] for document in test], predicted)


def quality(args):
    yield "task", "method", "the thesis's F1", "top-1", "macro F1"
    for task, method, learn, test in cases(args, WORD_NETWORKS):
        tagger = tagger_for(args, task, method, learn, dict(one.split("=") for one in args.set))
        predicted = harness.predictions(tagger, test)
        scores = measured(args, test, predicted)
        yield task, method, f"{thesis_tasks.thesis_f1(test, predicted):.3f}", scores["top1"], scores["macro_f1"]


def loss(args):
    yield "task", "method", "documents", "top-1", "in plain PyTorch", "same label, %"
    for task, method, learn, test in cases(args, ["cnn-bilstm"]):
        tagger = tagger_for(args, task, method, learn)
        both = harness.predictions(tagger, test), plain(tagger, method)(test)
        same = 100 * np.mean([ours == theirs for ours, theirs in zip(*both, strict=True)])
        yield task, method, len(test), *(measured(args, test, predicted)["top1"] for predicted in both), same


def speed(args):
    yield "task", "method", "documents/s", "in plain PyTorch", "ratio"
    timed = {"cnn-bilstm": ("nine-classes", 1000), "transformer": ("emotion", 200), "zero-shot": ("nine-classes", 160)}
    for method in args.methods or timed:
        task, count = timed.get(method, timed["cnn-bilstm"])
        learn, test = thesis_tasks.split(args.shared, task)
        # Speed does not depend on the weights, so one step of training will do.
        tagger = tagger_for(args, task, method, learn[:32], {"epochs": 1}, args.scratch)
        rates, documents = [], test[: args.documents or count]
        for predict in (partial(harness.predictions, tagger), plain(tagger, method)):
            predict(test[-PLAIN_BATCH:])
            rates.append(len(documents) / harness.timed(partial(predict, documents)))
        yield task, method, *map(round, rates), rates[0] / rates[1]


if __name__ == "__main__":
    arguments = harness.parser(__doc__, quality, loss, speed)
    arguments.add_argument("--tasks", nargs="+", help="nine-classes, imdb, emotion, or another set such as csl-zh")
    arguments.add_argument("--methods", nargs="+")
    arguments.add_argument("--vectors", help="pretrained word vectors for cnn-bilstm, cnn and lstm")
    arguments.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="training settings")
    arguments.add_argument("--names-only", action="store_true", help="give zero-shot no descriptions")
    arguments.add_argument("--documents", type=int, help="use only this many test documents")
    arguments.add_argument("--models", type=Path, help="where `quality` keeps its models, for `loss`")
    harness.main(arguments)
