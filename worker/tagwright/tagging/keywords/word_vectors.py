"""Li, Zhu and Lu, "Predicting Abstract Keywords by Word Vectors".

word2vec learns from texts together with their keywords, so the keywords lie near the words of their subject. A new
text gets the keywords nearest to its nouns, whether it mentions them or not.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from tagwright.errors import TagwrightError
from tagwright.tagging.embeddings.rows import unit
from tagwright.tagging.embeddings.vectors import StoredVectors, store
from tagwright.tagging.keywords.support.corpus import batches
from tagwright.tagging.keywords.support.keyword_set import phrase_keys, read
from tagwright.tagging.keywords.support.vector_training import Word2VecTraining, fitted
from tagwright.tagging.method import Method, Options, Tag, Training
from tagwright.tagging.registry import require
from tagwright.tagging.text.batch import Batch, Text, canonicals

_FILE = "keywords.json"
# Of a long text, only its commonest terms are compared with every keyword.
_MOST_TERMS = 300


class WordVectorsOptions(Options):
    model: Path = Field(description="The folder from `tagwright train --method word-vectors`.")
    distance: Literal["cosine", "euclidean"] = Field("cosine", description="The paper's is Euclidean.")
    nearest: float = Field(
        0.5, ge=0, le=1, description="The weight of a keyword's nearest word. The rest goes to the text's mean vector."
    )
    split: bool = Field(False, description="Give phrases the share of the tags that they have in the keyword set.")
    number: Literal["top", "quarter"] = Field(
        "top", description="How many tags: `top`, or as in the paper, a quarter of the text's nouns."
    )


class WordVectorsTraining(Word2VecTraining):
    min_uses: int = Field(6, ge=1, description="The documents that must have a keyword for it to be learned.")
    placement: Literal["spread", "end"] = Field(
        "spread", description="Keywords go between the text's words, or as in the paper, after them."
    )
    window: int = Field(5, ge=1, le=100, description="The words on each side that make a word's context.")
    epochs: int = Field(10, ge=1, le=1000, description="Passes over the texts.")


class WordVectors(Method[WordVectorsOptions]):
    options_type = WordVectorsOptions
    training_type = WordVectorsTraining

    def __init__(self, options: WordVectorsOptions) -> None:
        super().__init__(options)
        stored = json.loads((options.model / _FILE).read_text("utf-8"))
        self._names: list[str] = [keyword["name"] for keyword in stored]
        self._keys = np.array([int(keyword["key"], 16) for keyword in stored], np.uint64)
        is_phrase = np.array([keyword["words"] > 1 for keyword in stored])
        self._phrases, self._words = np.flatnonzero(is_phrase), np.flatnonzero(~is_phrase)
        self._vectors = StoredVectors(options.model)
        self._keywords = self._vectors_of(self._keys)
        self._squares = (self._keywords**2).sum(axis=1)

    def _vectors_of(self, keys: NDArray[np.uint64]) -> NDArray[np.float32]:
        vectors = self._vectors.of(_names(keys))
        return unit(vectors) if self.options.distance == "cosine" else vectors

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        reading = read(batch, self._keys)
        distinct, term = np.unique(reading.key, return_inverse=True)
        vectors = self._vectors_of(distinct)
        has_vector = np.asarray(vectors.any(axis=1))
        found: list[list[Tag]] = []
        for start, end in pairwise(reading.first.tolist()):
            own, at, counts = np.unique(term[start:end], return_index=True, return_counts=True)
            common = np.lexsort((at, -counts))[:_MOST_TERMS]
            if not len(known := common[has_vector[own[common]]]):
                found.append([])
                continue
            scores = self._closeness(vectors[own[known]], counts[known].astype(np.float32))
            chosen = self._choose(scores, top if self.options.number == "top" else min(top, -(-(end - start) // 4)))
            terms = dict(zip(distinct[own].tolist(), (at + start).tolist(), strict=True))
            found.append(list(map(Tag, [self._names[row] for row in chosen.tolist()], scores[chosen].tolist())))
            for tag, key in zip(found[-1], self._keys[chosen].tolist(), strict=True):
                if key in terms:
                    token, length = reading.token[terms[key]], reading.length[terms[key]]
                    written = batch.joined[batch.tokens.start[token] : batch.tokens.end[token + length - 1]]
                    tag.spelling = written.replace("\n", " ")
        return found

    def _closeness(self, words: NDArray[np.float32], counts: NDArray[np.float32]) -> NDArray[np.float32]:
        """[keywords], between 0 and 1."""
        cosine, mean = self.options.distance == "cosine", counts @ words / counts.sum()
        points = np.vstack([words, unit(mean) if cosine else mean])
        products = points @ self._keywords.T  # [words + 1, keywords]
        # Each keyword's nearest word is picked first, so that only it and the mean need be turned into scores.
        if cosine:
            near = (1 + np.stack([products[:-1].max(axis=0), products[-1]])) / 2
        else:
            squares = (points**2).sum(axis=1)[:, None] + self._squares - 2 * products
            near = 1 / (1 + np.sqrt(np.maximum([squares[:-1].min(axis=0), squares[-1]], 0)))
        return np.asarray(np.clip(self.options.nearest * near[0] + (1 - self.options.nearest) * near[1], 0, 1))

    def _choose(self, scores: NDArray[np.float32], count: int) -> NDArray[np.int64]:
        if not self.options.split:
            return _best(scores, count)
        share = round(count * (len(self._phrases) / len(scores)))
        parts = [own[_best(scores[own], most)] for own, most in ((self._phrases, share), (self._words, count - share))]
        chosen = np.sort(np.concatenate(parts))
        return chosen[_best(scores[chosen], count)]

    @classmethod
    def train(cls, training: Training, options: WordVectorsTraining) -> dict[str, Any]:
        require("gensim", "Training word vectors")
        from gensim.models import Word2Vec

        keywords, given = _keyword_set(training, options.min_uses)
        # CBOW with hierarchical softmax, as in the paper. A keyword that was chosen is never too rare for a vector.
        settings = {"hs": 1, "negative": 0, "window": options.window, "epochs": options.epochs}
        options = options.model_copy(update={"min_count": min(options.min_count, options.min_uses)})
        learned = fitted(Word2Vec, _sentences(training, keywords, given, options), training, options, settings)
        store(training.out, zip(learned.index_to_key, learned.vectors, strict=True))
        (training.out / _FILE).write_text(json.dumps(keywords, ensure_ascii=False, indent=0), "utf-8")
        share = sum(keyword["words"] > 1 for keyword in keywords) / len(keywords)
        return {"keywords": len(keywords), "share_of_phrases": share, "vectors": len(learned)}


def _best(scores: NDArray[np.float32], count: int) -> NDArray[np.int64]:
    """The places of the `count` best scores, the earlier of equals first. Only those are sorted."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else 0
    good = np.flatnonzero(scores >= least)
    return good[np.argsort(-scores[good], kind="stable")[:count]]


def _names(keys: NDArray[np.uint64]) -> list[str]:
    """A term is known to word2vec by its key, which all its spellings share."""
    return [f"{key:x}" for key in keys.tolist()]


def _keyword_set(training: Training, min_uses: int) -> tuple[list[dict[str, Any]], list[list[str]]]:
    """The keywords that are used often enough, commonest first, and each text's keys among them."""
    languages = [language for _, batch in batches(training, "Reading keywords") for language in batch.languages]
    described: dict[tuple[str, str], dict[str, Any]] = {}
    for language in sorted(set(languages)):
        rows = (row for row, own in zip(training.labels, languages, strict=True) if own == language)
        labels = sorted({label for row in rows for label in row})
        batch = Batch([Text("", label, language) for label in labels])
        columns = canonicals(labels, language), _names(phrase_keys(batch)), np.diff(batch.tokens.first).tolist()
        for label, name, key, words in zip(labels, *columns, strict=True):
            described[language, label] = {"name": name, "key": key, "words": words}
    # Labels are merged by name: a few spellings of one tag, such as "data base" and "database", differ in their keys.
    entries = [[described[own, label] for label in row] for row, own in zip(training.labels, languages, strict=True)]
    uses = Counter(name for row in entries for name in dict.fromkeys(entry["name"] for entry in row) if name)
    by_name = {entry["name"]: entry for row in reversed(entries) for entry in row}
    by_key = {by_name[name]["key"]: by_name[name] for name, count in reversed(uses.most_common()) if count >= min_uses}
    if not by_key:
        most = max(uses.values(), default=0)
        raise TagwrightError(
            f"No keyword is on {min_uses} documents; the commonest is on {most}. Give more, or lower --set min_uses."
        )
    keys = [dict.fromkeys(by_name[entry["name"]]["key"] for entry in row) for row in entries]
    return list(by_key.values())[::-1], [[key for key in row if key in by_key] for row in keys]


def _sentences(
    training: Training, keywords: list[dict[str, Any]], given: list[list[str]], options: WordVectorsTraining
) -> Iterator[list[str]]:
    keys = [int(keyword["key"], 16) for keyword in keywords]
    for offset, batch in batches(training, "Reading texts"):
        reading = read(batch, keys)
        for text, (start, end) in enumerate(pairwise(reading.first.tolist()), offset):
            words, own = _names(reading.key[start:end]), given[text]
            if options.placement == "spread" and own:
                # One keyword in every window, each in its turn. At the end, only the last few words would see any.
                step = options.window
                words = [
                    term
                    for turn, at in enumerate(range(0, len(words), step))
                    for term in (own[turn % len(own)], *words[at : at + step])
                ]
            yield words + own
