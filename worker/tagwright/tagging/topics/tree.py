"""Giving texts their topics: the nearest learned centres, under the names and parents of the owner's table."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.phrases.noun_phrases import owners, span_keys
from tagwright.tagging.topics.assigning import LEARNED_TABLE
from tagwright.tagging.topics.neighbours import unit
from tagwright.tagging.topics.space import WordSpace, cosines, learned_arrays, open_space, save_learned
from tagwright.tagging.topics.topic_table import SEPARATOR, Topic, path_of, read_topics, write_topics

FILE = "centres.safetensors"
# The cosine that a text needs for a broad topic and for a narrow one.
BROAD, NARROW = 0.45, 0.68
# A second topic needs this share of the first one's cosine.
SECOND_BROAD, SECOND_NARROW = 0.75, 0.85
# A topic from seeds needs two of them in the text, or one and a likeness to them, or a close likeness alone.
_FOR_A_SEED, _FOR_LIKENESS = 0.36, 0.8


class Centres(NamedTuple):
    """One for each learned topic that has no narrower ones."""

    numbers: NDArray[np.int64]  # [centres] the topic t7 has the number 7
    vectors: NDArray[np.float32]  # [centres, dimensions] of length one
    sizes: NDArray[np.int64]  # [centres] documents of the sample


def topic_id(number: int) -> str:
    return f"t{number}"


class Tree:
    def __init__(self, space: WordSpace, centres: Centres, topics: Sequence[Topic]) -> None:
        self.space, self.centres, self.topics = space, centres, topics
        by_id = {topic.id: topic for topic in topics}
        paths = [path_of(topic_id(number), by_id) for number in centres.numbers.tolist()]
        # Broad topics of one name are one. Those that were dropped still take their texts, and give them no tag.
        roots = [path[0].name if path[0].action != "drop" else f"{SEPARATOR}{path[0].id}" for path in paths]
        order = np.argsort(roots, kind="stable")
        _, self._starts, self._broad = np.unique(np.array(roots)[order], return_index=True, return_inverse=True)
        self._order, self._tags = order, [_tags(paths[at]) for at in order.tolist()]
        summed = np.add.reduceat((centres.vectors * centres.sizes[:, None])[order], self._starts)
        self._vectors = np.concatenate([centres.vectors[order], unit(summed)])
        self._seeded = [(_tags(path_of(one.id, by_id)), _Seeds(one.seeds, space)) for one in topics if one.seeds]
        self.labels = sorted({name for topic in topics for name in _tags(path_of(topic.id, by_id))})

    @classmethod
    def load(cls, model: Path, table: Path | None, boilerplate: Path | None) -> "Tree":
        learned = read_topics(model / LEARNED_TABLE)
        topics = read_topics(table, learned) if table else learned
        return cls(open_space(model, boilerplate), Centres(**learned_arrays(model, FILE)), topics)

    def save(self, model: Path, learned: Sequence[Topic]) -> None:
        self.space.save(model)
        save_learned(model, FILE, self.centres._asdict())
        write_topics(model / LEARNED_TABLE, learned)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        vectors = self.space.place(batch).vectors
        found: list[dict[str, float]] = [{} for _ in range(len(batch))]
        for names, seeds in self._seeded:
            scores = seeds.scores(batch, vectors)
            for text in (scores >= NARROW).nonzero()[0].tolist():
                found[text] |= dict.fromkeys(names, round(min(float(scores[text]), 1.0), 4))
        broad, narrow = self.fitting(vectors)
        for text, group, score in _listed(broad):
            for name in self._tags[self._starts[group]][:1]:
                found[text][name] = max(score, found[text].get(name, 0))
        for text, centre, score in _listed(narrow[:, self._order]):
            for name in self._tags[centre]:
                found[text][name] = max(score, found[text].get(name, 0))
        return [_best(scores, top) for scores in found]

    def fitting(self, vectors: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Each text's cosines with the broad topics and with `centres`. All are 0 but those that it gets."""
        scores = cosines(vectors, self._vectors)
        narrow, own = scores[:, : len(self._order)], scores[:, len(self._order) :]
        broad = _leaders((np.maximum.reduceat(narrow, self._starts, axis=1) + own) / 2, BROAD, SECOND_BROAD)
        narrow = _leaders(narrow * (broad[:, self._broad] > 0), NARROW, SECOND_NARROW)
        return broad, narrow[:, np.argsort(self._order)]


def _tags(path: Sequence[Topic]) -> list[str]:
    names = [topic.name for topic in takewhile(lambda topic: topic.action != "drop", path)]
    return list(accumulate(names, lambda broader, name: f"{broader}{SEPARATOR}{name}"))


def _leaders(scores: NDArray[np.float32], least: float, second: float) -> NDArray[np.float32]:
    kept, rest, texts = np.zeros_like(scores), scores.copy(), np.arange(len(scores))
    needed = np.maximum(least, second * scores.max(axis=1))
    for _ in range(min(2, scores.shape[1])):
        best = rest.argmax(axis=1)
        kept[texts, best] = np.where(scores[texts, best] >= needed, scores[texts, best], 0)
        rest[texts, best] = -np.inf
    return kept


def _listed(scores: NDArray[np.float32]) -> "zip[tuple[int, int, float]]":
    texts, columns = scores.nonzero()
    values = scores[texts, columns].clip(0, 1).astype(np.float64).round(4)
    return zip(texts.tolist(), columns.tolist(), values.tolist(), strict=True)


def _best(scores: dict[str, float], top: int) -> list[Tag]:
    """A topic scores no more than its parent, which went in first and so stays ahead."""
    names = sorted(scores, key=scores.__getitem__, reverse=True)
    if len(names) > 3:
        broad = [name for name in names if SEPARATOR not in name][:2]
        names = [name for name in names if name.partition(SEPARATOR)[0] in broad]
    return [Tag(name, scores[name]) for name in names[:top]]


class _Seeds:
    """The words and phrases from which an owner made a topic."""

    def __init__(self, seeds: Sequence[str], space: WordSpace) -> None:
        self._vector = unit(space.place(Batch([Text("", ", ".join(seeds))])).vectors)
        self._seeds = seeds
        self._keys: dict[str, list[tuple[int, np.uint64, np.uint64]]] = {}

    def scores(self, batch: Batch, vectors: NDArray[np.float32]) -> NDArray[np.float64]:  # [texts]
        keys, text = batch.words.key[batch.words.of_token], owners(batch.tokens.first)
        hits, languages = np.zeros(len(batch)), np.array(batch.languages)
        for language in set(batch.languages):
            for length, opening, key in self._in_language(language):
                starts = (keys[: max(0, len(keys) - length + 1)] == opening).nonzero()[0].astype(np.int32)
                starts = starts[span_keys(keys, starts, np.full_like(starts, length)) == key]
                holders = np.unique(text[starts[text[starts] == text[starts + length - 1]]])
                hits[holders[languages[holders] == language]] += 1
        enough = min(2, len(self._seeds))
        likeness = cosines(vectors, self._vector)[:, 0].clip(0)
        scores: NDArray[np.float64] = _FOR_LIKENESS * likeness + 2 * _FOR_A_SEED * np.minimum(hits / enough, 1)
        return scores

    def _in_language(self, language: str) -> list[tuple[int, np.uint64, np.uint64]]:
        """Each seed's length in tokens, the key of its first word, and its own."""
        if language not in self._keys:
            batch = Batch([Text("", seed, None if language == "und" else language) for seed in self._seeds])
            keys, lengths = batch.words.key[batch.words.of_token], np.diff(batch.tokens.first)
            starts, lengths = batch.tokens.first[:-1][lengths > 0], lengths[lengths > 0]
            spans = zip(lengths.tolist(), keys[starts], span_keys(keys, starts, lengths), strict=True)
            self._keys[language] = sorted(set(spans))
        return self._keys[language]
