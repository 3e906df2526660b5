"""`entities` beside the library that it stands on, on news stories and one thread. It prints a Markdown table."""

import time

import thesis_tasks
from harness import main, parser

from tagwright import Tagger
from tagwright.tagging.entities.named_entities import DEFAULT_RECOGNISER
from tagwright.tagging.entities.spacy_pipeline import SpacyPipeline

# Transformers' pipeline reads only 512 tokens unless it is told otherwise, so both get texts that fit.
CHARACTERS = 1500


def rate(action, texts):
    action(texts[:2])
    start = time.process_time()
    action(texts)
    return len(texts) / (time.process_time() - start)


def library_rates(name, recogniser, texts):
    if isinstance(recogniser, SpacyPipeline):
        return [rate(lambda own, n=n: list(recogniser.nlp.pipe(own, batch_size=n)), texts) for n in (8, 32, 256)]
    from transformers import pipeline

    theirs = pipeline("ner", name, aggregation_strategy="first")
    return [rate(lambda own, n=n: theirs(own, batch_size=n), sorted(texts, key=len)) for n in (1, 8)]


def speed(args):
    yield "recogniser", "documents a second", "the library, at its best batch size", "ratio"
    stories = thesis_tasks.read(args.shared / "data" / "keywords" / "kpcrowd.jsonl.gz")
    texts = [story["text"][:CHARACTERS] for story in stories[: args.documents]]
    tagger = Tagger({"taggers": {"entities": {"method": "entities", "recogniser": args.recogniser}}})
    tagger.tag(texts[:8])
    theirs = max(library_rates(args.recogniser, tagger.stages["entities"].method.recogniser, texts))
    ours = rate(tagger.tag, texts)
    yield args.recogniser, ours, theirs, f"{ours / theirs:.2f}"


if __name__ == "__main__":
    arguments = parser(__doc__, speed)
    arguments.add_argument("--recogniser", default=DEFAULT_RECOGNISER)
    arguments.add_argument("--documents", type=int, default=32)
    main(arguments)
