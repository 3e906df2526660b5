"""A vocabulary's terms, found in texts and ranked with a method's own tags."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwright.batching import batches
from tagwright.tagging.compute.hashing import Table, table
from tagwright.tagging.digests import file_digest
from tagwright.tagging.documents import MAX_TAGS
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch, canonicals
from tagwright.tagging.text.characters import code_points, string
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.text.slices import slices
from tagwright.tagging.text.word_hashes import hash_lines
from tagwright.tagging.vocabulary.compiled import Arrays, cached
from tagwright.tagging.vocabulary.concepts import Concept, primary, tag_names
from tagwright.tagging.vocabulary.hierarchy import parent_pairs
from tagwright.tagging.vocabulary.phrase_finder import (
    COMPILED_AT_ONCE,
    Phrases,
    compile_phrases,
    find_phrases,
    units_of,
)
from tagwright.tagging.vocabulary.term_files import read_concepts
from tagwright.tagging.vocabulary.term_ranking import rank_terms


class _Labels(msgspec.Struct, array_like=True):
    """Every way of writing every tag, preferred labels first."""

    texts: list[str]
    languages: list[str]
    tags: list[int]


class _Names:
    """The tags in sorted order, as one array of code points: a string for each would take five times the memory."""

    def __init__(self, points: NDArray[np.uint32], edges: NDArray[np.int32]) -> None:
        self._points, self._edges = points, edges

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __getitem__(self, number: int) -> str:
        return string(self._points[self._edges[number] : self._edges[number + 1]])

    def __contains__(self, name: str) -> bool:
        return self.number(name) >= 0

    def number(self, name: str) -> int:
        return number if (number := bisect_left(self, name)) < len(self) and self[number] == name else -1

    def of(self, numbers: NDArray[np.int32]) -> list[str]:
        """-1 gives an empty name."""
        return slices(self._points, self._edges[numbers], self._edges[numbers + 1])


class _Reading(NamedTuple):
    """The vocabulary as one language reads it."""

    phrases: Phrases
    tags: NDArray[np.int32]  # [phrases]
    name_keys: NDArray[np.uint64]  # [names] hashes of the labels, as written and as a method would name them
    name_slots: NDArray[np.int32]
    name_phrases: NDArray[np.int32]  # [names + 1] the last is -1, for a name that is not there

    def phrases_named(self, tags: list[Tag]) -> NDArray[np.int32]:
        """The phrase that each tag is, or -1."""
        return self.name_phrases[Table(self.name_keys, self.name_slots).rows(_name_keys([tag.name for tag in tags]))]


class Vocabulary:
    def __init__(self, path: Path, language: str | None, aliases: Mapping[str, str], split_paths: bool) -> None:
        self._key = [file_digest(path), path.name.lower().split(".")[1:], language, list(aliases.items()), split_paths]
        points, edges, self._labels, self._children, self._parents, *uris = cached(
            self._key, lambda: _index(read_concepts(path, split_paths), language, aliases)
        )
        self._uris, self._uri_tags = Table(*uris[:2]), uris[2]
        self.names = _Names(points, edges)
        self._readings: dict[str, _Reading] = {}

    def rename(self, batch: Batch, rows: list[list[Tag]], only: bool) -> list[list[Tag]]:
        """Assigned labels, each written as its term. A term that the text merely mentions is no category."""
        renamed: list[list[Tag]] = [[] for _ in rows]
        for reading, texts in self._by_language(batch):
            tags = [tag for text in texts.tolist() for tag in rows[text]]
            phrases = reading.phrases_named(tags)
            by_uri = self._uri_tags[self._uris.rows(_name_keys([tag.name for tag in tags]))]
            terms = iter(self.names.of(np.where(phrases >= 0, reading.tags[phrases], by_uri)))
            for text in texts.tolist():
                kept: dict[str, Tag] = {}
                for tag, term in zip(rows[text], islice(terms, len(rows[text])), strict=True):
                    if term or not only:
                        kept.setdefault(term or tag.name, Tag(term or tag.name, tag.score, tag.spelling))
                renamed[text] = list(kept.values())
        return renamed

    def merge(self, batch: Batch, rows: list[list[Tag]], only: bool, top: int) -> list[list[Tag]]:
        """The `top` best: first the terms in each text, then, unless `only`, the method's other keywords."""
        units = units_of(batch)
        merged: list[list[Tag]] = [[] for _ in rows]
        for reading, texts in self._by_language(batch):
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
                np.full(len(self.names), -1, np.int32),
                only,
                top,
            )
            tags = list(map(Tag, self.names.of(term), score.tolist(), slices(batch.points, start, end)))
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

    @property
    def has_parents(self) -> bool:
        return bool(len(self._parents))

    def ancestors(self, name: str) -> list[str]:
        """A term's broader terms, nearest first."""
        found = [self.names.number(name)]
        seen = set(found)
        for tag in found:
            for parent in self._parents[slice(*self._children.searchsorted([tag, tag + 1]))].tolist():
                if parent not in seen and len(found) < MAX_TAGS:
                    found.append(parent)
                    seen.add(parent)
        return [self.names[tag] for tag in found[1:]]

    def _by_language(self, batch: Batch) -> Iterator[tuple[_Reading, NDArray[np.intp]]]:
        """For each language of the batch, how it reads the vocabulary, and its texts."""
        for number in np.unique(batch.language_numbers).tolist():
            yield self._reading(LANGUAGES[number]), np.flatnonzero(batch.language_numbers == number)

    def _reading(self, language: str) -> _Reading:
        if language not in self._readings:
            arrays, count = cached([self._key, language], lambda: self._read(language)), len(Phrases._fields)
            self._readings[language] = _Reading(Phrases(*arrays[:count]), *arrays[count:])
        return self._readings[language]

    def _read(self, language: str) -> Arrays:
        """The arrays of a `_Reading`."""
        labels = msgspec.msgpack.decode(self._labels.data, type=_Labels)
        tags = np.array(labels.tags, np.int32)
        tagged = np.array([primary(own) for own in labels.languages])
        # The French label "pain" is not looked for in English, where the concept has its own word.
        foreign = (tagged != language) & (tagged != "") & np.isin(tags, tags[tagged == language])
        order = np.argsort(foreign, kind="stable")
        texts = [labels.texts[label] for label in order.tolist()]
        phrases = compile_phrases(texts, language, foreign[order])
        usable = phrases.findable
        parts = batches(texts, COMPILED_AT_ONCE)
        keys = np.hstack([[_name_keys(part), _name_keys(canonicals(part, language))] for part in parts])[:, usable]
        name_keys, firsts = np.unique(keys.ravel(), return_index=True)
        return [*phrases, tags[order], *table(name_keys), np.append(np.tile(usable, 2)[firsts], np.int32(-1))]


def _name_keys(names: list[str]) -> NDArray[np.uint64]:
    """The same for any letter case, and for a hyphen or a space."""
    return hash_lines("\0".join([*names, ""]).replace("\n", " ").replace("-", " ").replace("\0", "\n"))


def _loose(name: str) -> str:
    return name.lower().replace("-", " ")


def _index(concepts: list[Concept], language: str | None, aliases: Mapping[str, str]) -> Arrays:
    """The arrays of `_Names`, the encoded `_Labels`, tags beside their parents, and a table from URIs to tags."""
    renamed = {_loose(alias): tag for alias, tag in aliases.items()}
    own_names = [renamed.get(_loose(name), name) for name in tag_names(concepts, language)]
    names = sorted(set(own_names))
    tags = list(map({name: number for number, name in enumerate(names)}.__getitem__, own_names))
    labels = [(*label, tag) for concept, tag in zip(concepts, tags, strict=True) for label in concept.preferred]
    labels += [(*label, tag) for concept, tag in zip(concepts, tags, strict=True) for label in concept.others]
    if aliases:
        by_label = {_loose(text): tag for text, _, tag in reversed(labels)}
        by_label |= {_loose(names[tag]): tag for tag in dict.fromkeys(tags)}
        pairs = [
            (text, by_label.get(_loose(target), -1)) for alias, target in aliases.items() for text in (alias, target)
        ]
        labels += [(text, "", tag) for text, tag in pairs if tag >= 0]
    # Texts leave out a thesaurus's qualifier, as in "Mercury (planet)", and write "e-mail" as "email".
    labels += [(re.sub(r"\s+\([^()]*\)$", "", text), own, tag) for text, own, tag in labels if text.endswith(")")]
    labels += [(text.replace("-", ""), own, tag) for text, own, tag in labels if "-" in text]
    columns = [list(column) for column in zip(*dict.fromkeys(labels), strict=True)]
    children, parents = np.array(parent_pairs(concepts, tags), np.int32).reshape(-1, 2).T.copy()
    # A model that learned from Annif's corpora gives URIs as its labels.
    uris = {concept.key: tag for concept, tag in zip(concepts, tags, strict=True) if "://" in concept.key}
    uri_keys, firsts = np.unique(_name_keys(list(uris)), return_index=True)
    return [
        code_points("".join(names)),
        np.cumsum([0, *map(len, names)], dtype=np.int32),
        np.frombuffer(msgspec.msgpack.encode(columns), np.uint8),
        children,
        parents,
        *table(uri_keys),
        np.append(np.array(list(uris.values()), np.int32)[firsts], np.int32(-1)),
    ]
