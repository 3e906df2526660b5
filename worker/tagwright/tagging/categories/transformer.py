"""Fine-tunes a Hugging Face encoder, with one linear layer over the mean of its last layer."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.neural.encoder_input import has_familiar_word, main_language, running_texts
from tagwright.tagging.categories.neural.neural_training import NeuralTraining, Trainer, start_at_label_shares
from tagwright.tagging.categories.neural.weight_changes import apply_changes, changes
from tagwright.tagging.categories.neural.word_layers import present
from tagwright.tagging.categories.support.classifier import Classifier, ClassifierOptions, Fit
from tagwright.tagging.categories.support.known_words import KnownWords, commonest_words, in_batches, opening_words
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.compute.model_arrays import load_arrays, save_arrays
from tagwright.tagging.embeddings import hub
from tagwright.tagging.embeddings.encoder import Encoder, load
from tagwright.tagging.method import TrainingOptions
from tagwright.tagging.text.batch import Batch

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Task

LAYOUT_FILE, ENCODER_FOLDER = "transformer.json", "encoder"
ENCODERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
USUAL_EPOCHS = 3
# The new layer starts from nothing, where the encoder only needs adjusting.
OUTPUT_LEARNING_RATE = 1e-3
MOST_WORDS = 200_000


class TransformerTraining(NeuralTraining):
    encoder: Path | str | None = Field(
        None, description="A Hugging Face encoder's name or folder. By default, one for the documents' language."
    )
    max_tokens: int = Field(256, ge=8, le=8192, description="How many of the encoder's tokens of a text are read.")
    learning_rate: float = Field(5e-5, gt=0, le=1, description="The highest rate, between warm-up and decay.")


class Layout(msgspec.Struct, frozen=True):
    # The pretrained encoder as name@commit, or None where the model folder holds a copy of it.
    encoder: str | None
    max_tokens: int

    @classmethod
    def read(cls, model: Path) -> "Layout":
        try:
            return msgspec.json.decode((model / LAYOUT_FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise TagwrightError(f"Cannot read {model / LAYOUT_FILE}: {error}. Copy the model again.") from error


class PooledEncoder(nn.Module):
    """What `Encoder.embed` and the output layer compute, in a form that can be trained."""

    def __init__(self, encoder: Encoder, labels: int) -> None:
        super().__init__()
        self.encoder = encoder.network.model.cpu().requires_grad_(True)
        # Few of its rows would learn anything, and they are a third of the weights, or two in a multilingual model.
        self.encoder.get_input_embeddings().requires_grad_(False)
        # BERT's pooling layer is never read, and starts at random where a checkpoint has none.
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        self.output = nn.Linear(encoder.dimensions, labels)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        # Padding to a round length may not pass the encoder's last position.
        ids = ids[:, : int(lengths.max())]
        mask = present(lengths, ids.shape[1])
        states = self.encoder(input_ids=ids, attention_mask=mask[:, :, 0].long()).last_hidden_state
        return self.output((states * mask).sum(dim=1) / lengths[:, None])


class Transformer(Classifier[ClassifierOptions]):
    training_type: ClassVar[type[TrainingOptions] | None] = TransformerTraining
    version = 2

    def __init__(self, options: ClassifierOptions) -> None:
        super().__init__(options)
        layout = Layout.read(options.model)
        stored = load_arrays(options.model)
        self.max_tokens = layout.max_tokens
        self.encoder = Encoder(layout.encoder or options.model / ENCODER_FOLDER, adapt=partial(apply_changes, stored))
        self.words = KnownWords(stored["words"])
        # At double precision the size of a batch leaves no trace in the scores.
        self.weight, self.bias = stored["weight"].astype(np.float64), stored["bias"].astype(np.float64)

    @classmethod
    def prepare(cls, options: ClassifierOptions) -> ClassifierOptions:
        if encoder := Layout.read(options.model).encoder:
            hub.pinned(encoder)
        return options

    @classmethod
    def fit(cls, task: "Task", options: TransformerTraining) -> Fit:
        source = hub.pinned(options.encoder or encoder_for(task))
        encoder = Encoder(source, quantise=False)
        ids, texts = [], []
        for batch in in_batches(task.texts):
            pieces = encoder.pieces(running_texts(batch), options.max_tokens)
            ids += [np.array([*encoder.opening, *inner, *encoder.closing] or [0]) for inner in pieces]
            texts += opening_words(batch, options.max_tokens)
        words = KnownWords(np.sort(commonest_words(texts, task.learn)[0][:MOST_WORDS]))
        held_out = in_batches([task.texts[row] for row in task.held_out])
        known = np.concatenate([readable(batch, words, encoder, options.max_tokens) for batch in held_out])

        torch.manual_seed(task.seed)
        network = PooledEncoder(encoder, len(task.labels))
        start_at_label_shares(network.output, task)
        before = {name: one.detach().clone() for name, one in network.encoder.named_parameters() if one.requires_grad}
        rates = {network.encoder: options.learning_rate, network.output: OUTPUT_LEARNING_RATE}
        trainer = Trainer(network, rates, ids, task, options)
        fit = trainer.fit(USUAL_EPOCHS, known)

        output = {name: weight.numpy() for name, weight in network.output.state_dict().items()}
        save_arrays(task.out, changes(before, network.encoder) | output | {"words": words.hashes})
        if isinstance(source, Path):
            for part in load(source):
                part.save_pretrained(task.out / ENCODER_FOLDER)
        layout = Layout(None if isinstance(source, Path) else source, options.max_tokens)
        (task.out / LAYOUT_FILE).write_bytes(msgspec.json.encode(layout))
        trainer.checkpoint.delete()
        fit.details["encoder"] = layout.encoder or Path(source).name
        return fit

    def scores(self, batch: Batch) -> Scores:
        vectors = self.encoder.embed(running_texts(batch), self.max_tokens)
        logits = (vectors @ self.weight.T + self.bias).astype(np.float32)
        return Scores(logits, readable(batch, self.words, self.encoder, self.max_tokens))


def readable(batch: Batch, words: KnownWords, encoder: Encoder, most_words: int) -> NDArray[np.bool_]:
    """Whether each text has a word that the model met in fine-tuning, or before it."""
    learned = np.array([words.any_in(words.ids(text)) for text in opening_words(batch, most_words)])
    return learned if learned.all() else learned | has_familiar_word(batch, encoder, most_words)


def encoder_for(task: "Task") -> str:
    return ENCODERS.get(main_language(task.texts), MULTILINGUAL_ENCODER)
