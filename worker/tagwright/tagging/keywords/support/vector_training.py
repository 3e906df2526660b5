"""Training word vectors on the user's texts, with gensim."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import Any, Literal

import numpy as np
from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings.vector_files import Subwords
from tagwright.tagging.embeddings.vectors import store
from tagwright.tagging.keywords.support.corpus import batches, count_corpus
from tagwright.tagging.keywords.support.vector_options import folded_forms
from tagwright.tagging.method import Training, TrainingOptions
from tagwright.tagging.registry import require
from tagwright.tagging.text import flags as f

_SHORTEST_SUBWORD, _LONGEST_SUBWORD = 3, 6
_BUCKETS_A_WORD, _MOST_BUCKETS = 5, 200_000


class Word2VecTraining(TrainingOptions):
    dimensions: int = Field(100, ge=2, le=1000, description="The length of a vector.")
    min_count: int = Field(2, ge=1, description="Words that occur less often get no vector of their own.")


class VectorTraining(Word2VecTraining):
    algorithm: Literal["fasttext", "word2vec"] = Field("fasttext", description="fastText also knows unseen words.")
    window: int = Field(5, ge=1, le=100, description="The words on each side that make a word's context.")
    epochs: int = Field(5, ge=1, le=1000, description="Passes over the texts.")


def train_vectors(training: Training, options: VectorTraining) -> dict[str, Any]:
    """Skip-gram vectors, beside the corpus's word counts."""
    require("gensim", "Training word vectors")
    from gensim.models import FastText, Word2Vec

    summary = count_corpus(training)
    settings = {"sg": 1, "window": options.window, "epochs": options.epochs}
    if options.algorithm == "word2vec":
        learned = fitted(Word2Vec, _sentences(training), training, options, settings)
        store(training.out, zip(learned.index_to_key, learned.vectors, strict=True))
    else:
        buckets = min(_BUCKETS_A_WORD * summary["distinct_words"], _MOST_BUCKETS)
        settings |= {"min_n": _SHORTEST_SUBWORD, "max_n": _LONGEST_SUBWORD, "bucket": buckets}
        learned = fitted(FastText, _sentences(training), training, options, settings)
        words = zip(learned.index_to_key, learned.vectors_vocab, strict=True)
        subwords = Subwords(_SHORTEST_SUBWORD, _LONGEST_SUBWORD, buckets)
        store(training.out, chain(words, zip(repeat(None), learned.vectors_ngrams)), subwords)
    return summary | {"vectors": len(learned)}


def fitted(
    model_type: Any,
    sentences: Iterable[Sequence[str]],
    training: Training,
    options: Word2VecTraining,
    settings: dict[str, Any],
) -> Any:
    """gensim's vectors. It runs on one thread, since with more the same seed gives other vectors."""
    from gensim.models.callbacks import CallbackAny2Vec
    from gensim.models.word2vec import LineSentence

    class Progress(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Any) -> None:
            self.done += 1
            training.progress("Training vectors", self.done, model.epochs)

    model = model_type(
        vector_size=options.dimensions, min_count=options.min_count, seed=options.seed, workers=1, **settings
    )
    with tempfile.TemporaryFile() as file:
        file.writelines(" ".join(words).encode() + b"\n" for words in sentences)
        corpus = LineSentence(file)
        model.build_vocab(corpus)
        if len(model.wv) < 2:
            raise TagwrightError(
                f"Fewer than two words occur {options.min_count} times. Give more documents, or --set min_count=1."
            )
        model.train(corpus, total_examples=model.corpus_count, epochs=model.epochs, callbacks=[Progress()])
    return model.wv


def _sentences(training: Training) -> Iterator[list[str]]:
    """Addresses and signatures are left out, so that nobody's private details end up in a model."""
    for _, batch in batches(training, "Reading texts"):
        words, forms = batch.words, folded_forms(batch, batch.words.token)
        token = (~(words.stop[words.of_token] | batch.aside | (batch.tokens.flags & f.ADDRESS > 0))).nonzero()[0]
        kept = [forms[row] for row in words.of_token[token].tolist()]
        yield from (kept[start:end] for start, end in pairwise(np.searchsorted(token, batch.tokens.first).tolist()))
