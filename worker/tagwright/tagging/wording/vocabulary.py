"""A vocabulary's terms, found in texts and ranked with a method's own tags."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tagwright.tagging.digests import file_digest
from tagwright.tagging.method import Tag
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, canonicals
from tagwright.tagging.text.hashing import kernel
from tagwright.tagging.wording.compiled import cached
from tagwright.tagging.wording.concepts import primary, tag_names
from tagwright.tagging.wording.phrases import ANY_CASE, Phrases, compile_phrases, find_phrases, units_of
from tagwright.tagging.wording.term_files import read_concepts


class _Labels(msgspec.Struct, array_like=True):
    """Every way of writing every tag, preferred labels first."""

    texts: list[str]
    languages: list[str]
    tags: list[int]


class _Index(msgspec.Struct):
    """`labels` is decoded only to compile the vocabulary for another language."""

    names: list[str]
    labels: msgspec.Raw


class _Reading(msgspec.Struct):
    """The vocabulary as one language reads it. `named` has a label's phrase, by the name that a method gives it."""

    phrases: Phrases
    tags: NDArray[np.int32]  # [phrases]
    named: dict[str, int]


class Vocabulary:
    def __init__(self, path: Path, language: str | None, aliases: Mapping[str, str]) -> None:
        self._key = [file_digest(path), path.name.lower().split(".")[1:], language, list(aliases.items())]
        self._index = cached(
            self._key,
            lambda: _index(path, language, aliases),
            msgspec.msgpack.encode,
            msgspec.msgpack.Decoder(_Index).decode,
        )
        self.names = self._index.names
        self._readings: dict[str, _Reading] = {}

    def rename(self, batch: Batch, rows: list[list[Tag]], only: bool) -> list[list[Tag]]:
        """Assigned labels, each written as its term. A term that the text merely mentions is no category."""
        renamed = []
        for language, tags in zip(batch.languages, rows, strict=True):
            kept: dict[str, Tag] = {}
            for tag in tags:
                reading = self._reading(language)
                phrase = reading.named.get(_loose(tag.name), -1)
                if phrase >= 0 or not only:
                    name = self.names[reading.tags[phrase]] if phrase >= 0 else tag.name
                    kept.setdefault(name, Tag(name, tag.score, tag.spelling))
            renamed.append(list(kept.values()))
        return renamed

    def merge(self, batch: Batch, rows: list[list[Tag]], only: bool, top: int) -> list[list[Tag]]:
        """The `top` best: first the terms in each text, then, unless `only`, the method's other keywords."""
        units, languages = units_of(batch), np.array(batch.languages)
        merged: list[list[Tag]] = [[] for _ in rows]
        names, joined = self.names, batch.joined
        for language in set(batch.languages):
            reading, texts = self._reading(language), np.flatnonzero(languages == language)
            own = [rows[text] for text in texts.tolist()]
            offered = [tag for tags in own for tag in tags]
            lookup = reading.named.get
            first, source, term, score, start, end = _rank(
                texts,
                *find_phrases(reading.phrases, units, texts),
                reading.tags,
                reading.phrases.rarity,
                reading.phrases.needs,
                units.first,
                units.flags,
                units.start,
                units.end,
                np.cumsum([0, *map(len, own)]),
                np.array([lookup(tag.name, -1) for tag in offered], np.int32),
                np.array([tag.score for tag in offered], np.float64),
                np.full(len(names), -1, np.int32),
                only,
                top,
            )
            tags = [
                offered[place]
                if number < 0
                else Tag(names[number], worth, joined[begin:stop] if stop else offered[place].spelling)
                for place, number, worth, begin, stop in zip(
                    source.tolist(), term.tolist(), score.tolist(), start.tolist(), end.tolist(), strict=True
                )
            ]
            bounds = first.tolist()
            for place, text in enumerate(texts.tolist()):
                merged[text] = tags[bounds[place] : bounds[place + 1]]
        return merged

    @cached_property
    def _labels(self) -> _Labels:
        return msgspec.msgpack.decode(self._index.labels, type=_Labels)

    def _reading(self, language: str) -> _Reading:
        if language not in self._readings:
            self._readings[language] = cached([self._key, language], lambda: self._read(language), _encode, _decode)
        return self._readings[language]

    def _read(self, language: str) -> _Reading:
        labels = self._labels
        tags = np.array(labels.tags, np.int32)
        tagged = np.array([primary(own) for own in labels.languages])
        # The French label "pain" is not looked for in English, where the concept has its own word.
        foreign = (tagged != language) & (tagged != "") & np.isin(tags, tags[tagged == language])
        order = np.argsort(foreign, kind="stable")
        texts = [labels.texts[label] for label in order.tolist()]
        phrases = compile_phrases(texts, language, foreign[order])
        usable = np.zeros(len(texts), np.bool_)
        usable[phrases.ends[phrases.ends >= 0]] = True
        named: dict[str, int] = {}
        for forms in (map(str.lower, texts), canonicals(texts, language)):
            for phrase, (form, use) in enumerate(zip(forms, usable.tolist(), strict=True)):
                if use:
                    named.setdefault(form, phrase)
                    named.setdefault(_loose(form), phrase)
        return _Reading(phrases, tags[order], named)


def _loose(name: str) -> str:
    return name.lower().replace("-", " ")


def _encode(reading: _Reading) -> bytes:
    arrays = safetensors.numpy.save(reading.phrases._asdict() | {"tags": reading.tags})
    return msgspec.msgpack.encode([arrays, reading.named])


def _decode(content: bytes) -> _Reading:
    packed, named = msgspec.msgpack.decode(content)
    arrays = safetensors.numpy.load(packed)
    return _Reading(Phrases(*(arrays[name] for name in Phrases._fields)), arrays["tags"], named)


def _index(path: Path, language: str | None, aliases: Mapping[str, str]) -> _Index:
    concepts = read_concepts(path)
    renamed = {_loose(alias): tag for alias, tag in aliases.items()}
    numbers: dict[str, int] = {}
    tags = [numbers.setdefault(renamed.get(_loose(name), name), len(numbers)) for name in tag_names(concepts, language)]
    labels = [(*label, tag) for concept, tag in zip(concepts, tags, strict=True) for label in concept.preferred]
    labels += [(*label, tag) for concept, tag in zip(concepts, tags, strict=True) for label in concept.others]
    if aliases:
        by_label = {_loose(text): tag for text, _, tag in reversed(labels)} | {_loose(n): t for n, t in numbers.items()}
        pairs = [
            (text, by_label.get(_loose(target), -1)) for alias, target in aliases.items() for text in (alias, target)
        ]
        labels += [(text, "", tag) for text, tag in pairs if tag >= 0]
    # Texts leave out a thesaurus's qualifier, as in "Mercury (planet)", and write "e-mail" as "email".
    labels += [(re.sub(r"\s+\([^()]*\)$", "", text), own, tag) for text, own, tag in labels if text.endswith(")")]
    labels += [(text.replace("-", ""), own, tag) for text, own, tag in labels if "-" in text]
    columns = [list(column) for column in zip(*dict.fromkeys(labels), strict=True)]
    return _Index(list(numbers), msgspec.Raw(msgspec.msgpack.encode(columns)))


@kernel
def _rank(
    texts: NDArray[np.intp],
    match_text: NDArray[np.int32],
    match_phrase: NDArray[np.int32],
    match_first: NDArray[np.int32],
    match_last: NDArray[np.int32],
    tag_of: NDArray[np.int32],
    rarity: NDArray[np.float32],
    needs: NDArray[np.int8],
    unit_first: NDArray[np.int32],
    unit_flags: NDArray[np.uint16],
    unit_start: NDArray[np.int32],
    unit_end: NDArray[np.int32],
    offered_first: NDArray[np.int64],
    offered_phrase: NDArray[np.int32],
    offered_score: NDArray[np.float64],
    place_of: NDArray[np.int32],
    only: bool,
    top: int,
) -> tuple[NDArray[np.generic], ...]:
    """For each tag kept: its place among those offered or -1, its term or -1, its score and its span of the text.

    A term's weight grows with its mentions, more for those in the title or near the start, and with the rarity of its
    words. The method's own score for it counts as further, independent evidence.
    """
    room = len(match_text) + len(offered_phrase)
    first = np.zeros(len(texts) + 1, np.int64)
    kept, scores = np.empty((4, room), np.int32), np.empty(room, np.float64)
    own, mentions, doubt = np.empty((4, room), np.int32), np.empty(room, np.float64), np.empty(room, np.float64)
    match = count = 0
    for row, text in enumerate(texts):
        terms, best_free = 0, 0.0
        while match < len(match_text) and match_text[match] == text:
            term, unit = tag_of[match_phrase[match]], match_first[match]
            if place_of[term] < 0:
                place_of[term], mentions[terms], doubt[terms] = terms, 0.0, rarity[match_phrase[match]]
                own[0, terms], own[1, terms] = -1, term
                own[2, terms], own[3, terms] = unit_start[unit], unit_end[match_last[match]]
                terms += 1
            early = 50 / (50 + unit - unit_first[text])
            mentions[place_of[term]] += 3 if unit_flags[unit] & f.TITLE else 1 + early
            match += 1
        for place in range(terms):
            doubt[place] = 1 / (1 + doubt[place] ** 2 * mentions[place] / 150)
        for offer in range(offered_first[row], offered_first[row + 1]):
            phrase = offered_phrase[offer]
            term = tag_of[phrase] if phrase >= 0 else -1
            # The keyword "aid" is not the term "AIDS" unless the text showed the capitals.
            if term < 0 or (place_of[term] < 0 and needs[phrase] != ANY_CASE):
                offered_phrase[offer] = -1
                best_free = 0.0 if only else max(best_free, offered_score[offer])
                continue
            if place_of[term] < 0:
                place_of[term], doubt[terms] = terms, 1.0
                own[0, terms], own[1, terms], own[2, terms], own[3, terms] = offer, term, 0, 0
                terms += 1
            doubt[place_of[term]] *= 1 - offered_score[offer]
        for place in np.argsort(doubt[:terms], kind="mergesort")[:top]:
            for column in range(4):
                kept[column, count] = own[column, place]
            # Lifted above the best free keyword, so that scores still fall along the list.
            scores[count] = max(best_free, 1 - doubt[place] * (1 - best_free))
            count += 1
        for place in range(terms):
            place_of[own[1, place]] = -1
        for offer in range(offered_first[row], offered_first[row + 1]):
            if not only and offered_phrase[offer] < 0 and count - first[row] < top:
                kept[0, count], kept[1, count], kept[2, count], kept[3, count], scores[count] = offer, -1, 0, 0, 0.0
                count += 1
        first[row + 1] = count
    return first, kept[0, :count], kept[1, :count], scores[:count], kept[2, :count], kept[3, :count]
