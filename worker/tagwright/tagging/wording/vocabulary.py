"""A vocabulary's terms, found in texts and ranked with a method's own tags."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from tagwright.tagging.digests import file_digest
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch, canonicals
from tagwright.tagging.text.hashing import hash_lines
from tagwright.tagging.text.languages import LANGUAGES
from tagwright.tagging.wording.compiled import cached
from tagwright.tagging.wording.concepts import primary, tag_names
from tagwright.tagging.wording.phrases import Phrases, compile_phrases, find_phrases, units_of
from tagwright.tagging.wording.ranking import rank_terms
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


class _Reading(NamedTuple):
    """The vocabulary as one language reads it."""

    phrases: Phrases
    tags: NDArray[np.int32]  # [phrases]
    name_keys: NDArray[np.uint64]  # [names] sorted hashes of the labels, as written and as a method would name them
    name_phrases: NDArray[np.int32]  # [names]

    def phrases_named(self, tags: list[Tag]) -> NDArray[np.int32]:
        """The phrase that each tag is, or -1."""
        keys = _name_keys([tag.name for tag in tags])
        order = keys.argsort()  # Searching in order is several times faster.
        rows = np.empty(len(keys), np.intp)
        rows[order] = self.name_keys.searchsorted(keys[order]) % len(self.name_keys)
        return np.where(self.name_keys[rows] == keys, self.name_phrases[rows], np.int32(-1))


class Vocabulary:
    def __init__(self, path: Path, language: str | None, aliases: Mapping[str, str]) -> None:
        self._key = [file_digest(path), path.name.lower().split(".")[1:], language, list(aliases.items())]
        self._index = cached(
            self._key,
            lambda: _index(path, language, aliases),
            msgspec.msgpack.encode,
            msgspec.msgpack.Decoder(_Index).decode,
        )
        self.names = np.array(self._index.names, object)
        self._readings: dict[str, _Reading] = {}

    def rename(self, batch: Batch, rows: list[list[Tag]], only: bool) -> list[list[Tag]]:
        """Assigned labels, each written as its term. A term that the text merely mentions is no category."""
        renamed = []
        for language, tags in zip(batch.languages, rows, strict=True):
            kept: dict[str, Tag] = {}
            reading = self._reading(language)
            for tag, phrase in zip(tags, reading.phrases_named(tags).tolist(), strict=True):
                if phrase >= 0 or not only:
                    name = self.names[reading.tags[phrase]] if phrase >= 0 else tag.name
                    kept.setdefault(name, Tag(name, tag.score, tag.spelling))
            renamed.append(list(kept.values()))
        return renamed

    def merge(self, batch: Batch, rows: list[list[Tag]], only: bool, top: int) -> list[list[Tag]]:
        """The `top` best: first the terms in each text, then, unless `only`, the method's other keywords."""
        units, numbers = units_of(batch), batch.language_numbers
        merged: list[list[Tag]] = [[] for _ in rows]
        names, joined = self.names, batch.joined
        for language in np.unique(numbers).tolist():
            reading, texts = self._reading(LANGUAGES[language]), np.flatnonzero(numbers == language)
            own = [rows[text] for text in texts.tolist()]
            offered = [tag for tags in own for tag in tags]
            first, source, term, score, start, end = rank_terms(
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
                reading.phrases_named(offered),
                np.array([tag.score for tag in offered], np.float64),
                np.full(len(names), -1, np.int32),
                only,
                top,
            )
            spellings = [joined[begin:stop] for begin, stop in zip(start.tolist(), end.tolist(), strict=True)]
            tags = list(map(Tag, names[term].tolist(), score.tolist(), spellings))
            own_places = np.flatnonzero(source >= 0)
            for place, offer, number in zip(
                *(a.tolist() for a in (own_places, source[own_places], term[own_places])), strict=True
            ):
                if number < 0:
                    tags[place] = offered[offer]
                else:
                    tags[place].spelling = offered[offer].spelling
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
        usable = phrases.findable
        keys = [_name_keys(forms)[usable] for forms in (texts, canonicals(texts, language))]
        # The last key is one that no name has, so that there is a row even where no label is usable.
        name_keys, firsts = np.unique(np.concatenate([*keys, np.zeros(1, np.uint64)]), return_index=True)
        return _Reading(phrases, tags[order], name_keys, np.concatenate([usable, usable, [-1]], dtype=np.int32)[firsts])


def _name_keys(names: list[str]) -> NDArray[np.uint64]:
    """The same for any letter case, and for a hyphen or a space."""
    return hash_lines("\0".join([*names, ""]).replace("\n", " ").replace("-", " ").replace("\0", "\n"))


def _loose(name: str) -> str:
    return name.lower().replace("-", " ")


def _encode(reading: _Reading) -> bytes:
    arrays: list[Any] = [*reading.phrases, *reading[1:]]
    return safetensors.numpy.save({f"{place:02}": array for place, array in enumerate(arrays)})


def _decode(content: bytes) -> _Reading:
    arrays = [array for _, array in sorted(safetensors.numpy.load(content).items())]
    return _Reading(Phrases(*arrays[: len(Phrases._fields)]), *arrays[len(Phrases._fields) :])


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
