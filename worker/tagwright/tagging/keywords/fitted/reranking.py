"""Ranking a text's phrases again, by what the whole collection showed of each, and wording them by the table."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.compute.hashing import table
from tagwright.tagging.compute.kernels import lean_kernel
from tagwright.tagging.keywords.fitted.first_ranking import Mentions, log_totals, mentions
from tagwright.tagging.keywords.fitted.keyword_table import Keyword, final_names, read_keywords, write_keywords
from tagwright.tagging.keywords.ranker import network
from tagwright.tagging.keywords.ranker.model import SHIPPED, Ranker
from tagwright.tagging.keywords.ranker.selection import choose
from tagwright.tagging.method import Tag
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.phrases.noun_phrases import span_keys
from tagwright.tagging.topics.assigning import LEARNED_TABLE
from tagwright.tagging.topics.space import Placed, WordSpace, learned_arrays, open_space, save_learned

FILE = "phrases.safetensors"
NETWORK = Path(__file__).parent / "reranker.npz"
# The inputs that come from the text. The collection's traits follow them.
TEXT_INPUTS = 10
_DROPPED = np.float32(-1e30)
# Asked for beyond `top`, since the table blocks some tags and merges others.
_SPARE = 6
_PARENT_SHARE = 0.9
# A name or a single word that no other document has needs this much more in log-odds than such a phrase.
_STRAY_COST = 1.6
# Blocks apply to the tags as spelled. This only keeps a blocked phrase from crowding others out before then.
_BLOCKED_COST = 4
# Less than `auto`'s, since a subject should stand beside the phrases that hold it.
CROWDING = 0.5


class SharedPhrases(NamedTuple):
    """The phrases that several documents of the sample have. The last row of each array is for all others."""

    keys: NDArray[np.uint64]  # [phrases] as in `Batch.candidates.key`
    traits: NDArray[np.float32]  # [phrases + 1, traits] the network's inputs
    lift: NDArray[np.float32]  # [phrases + 1] added to the log-odds of being a tag
    least: NDArray[np.float32]  # [phrases + 1] the log-odds that it needs


class Inputs:
    """What the network sees of each phrase: its use in the text, and its traits in the collection."""

    def __init__(self, phrases: SharedPhrases) -> None:
        self.known = table(phrases.keys)
        self._traits = np.ascontiguousarray(phrases.traits, np.float32)

    def describe(self, batch: Batch, placed: Placed, found: Mentions, phrase: NDArray[np.int32]) -> NDArray[np.float32]:
        """[strips, inputs, STRIP]. `phrase` holds each mention's row among the shared phrases, or -1."""
        candidates, flags, rows = batch.candidates, batch.tokens.flags, found.evidence.candidate
        first, length, count = candidates.token[rows], candidates.length[rows], candidates.count[rows].clip(1)
        opening, closing = placed.fit[first], placed.fit[first + length - 1]
        described = np.empty((TEXT_INPUTS, len(rows)), np.float32)
        for at, values in enumerate(
            (
                found.share.clip(-12),
                np.exp(found.share / 2),
                flags[first] & f.TITLE,
                np.log(count.clip(max=200).astype(np.float32)),
                candidates.whole[rows] / count,
                length == 1,
                length > 2,
                np.minimum(opening, closing),
                np.maximum(opening, closing),
                np.log(np.diff(batch.tokens.first).clip(20, 5000).astype(np.float32))[found.evidence.text],
            )
        ):
            described[at] = values
        out = network.strips(TEXT_INPUTS + self._traits.shape[1], len(rows))
        _arrange(described, self._traits, phrase, out)
        return out


@lean_kernel
def _arrange(
    described: NDArray[np.float32], traits: NDArray[np.float32], phrase: NDArray[np.int32], out: NDArray[np.float32]
) -> None:
    assert out.shape[2] == network.STRIP
    for row in range(len(phrase)):
        own, at, its_traits = out[row // network.STRIP], row % network.STRIP, traits[phrase[row]]
        for column in range(TEXT_INPUTS):
            own[column, at] = described[column, row]
        for column in range(len(its_traits)):
            own[TEXT_INPUTS + column, at] = its_traits[column]


class Reranker:
    def __init__(self, space: WordSpace, phrases: SharedPhrases, keywords: dict[str, Keyword]) -> None:
        self.space, self.phrases, self.ranker = space, phrases, Ranker.load(SHIPPED)
        self._inputs = Inputs(phrases)
        self._names = names = final_names(keywords)
        self._parents = {
            tag: parents
            for tag, row in keywords.items()
            if (parents := [name for parent in row.parents if (name := names.get(parent, parent))])
        }
        blocked = Batch([Text("", tag) for tag, name in names.items() if not name]).tokens
        keys = span_keys(blocked.hash, blocked.first[:-1], np.diff(blocked.first))
        self._lift = phrases.lift - np.float32(_BLOCKED_COST) * np.append(np.isin(phrases.keys, keys), False)
        with np.load(NETWORK) as stored:
            self.network = network.Network(**stored)

    @classmethod
    def load(cls, model: Path, edited: Path | None, boilerplate: Path | None) -> "Reranker":
        phrases = SharedPhrases(**learned_arrays(model, FILE))
        return cls(open_space(model, boilerplate), phrases, read_keywords(edited or model / LEARNED_TABLE))

    def save(self, model: Path, learned: Sequence[Keyword]) -> None:
        self.space.save(model)
        save_learned(model, FILE, self.phrases._asdict())
        write_keywords(model / LEARNED_TABLE, learned)

    def tag(self, batch: Batch, top: int) -> list[list[Tag]]:
        placed = self.space.place(batch)
        found = mentions(batch, self.ranker, placed.repeated)
        evidence, phrase = found.evidence, self._inputs.known.rows(found.key)
        if not len(phrase):
            return [[] for _ in batch.texts]
        logits = network.logits(self.network, self._inputs.describe(batch, placed, found, phrase), len(phrase))
        slope, by_total, offset = self.network.calibration
        odds = slope * logits + by_total * log_totals(logits, evidence) + offset + self._lift[phrase]
        odds = np.where(found.own, odds, _DROPPED)
        # A text keeps its best phrase, however weak or rare that is.
        best = np.full(len(batch), _DROPPED)
        np.maximum.at(best, evidence.text, odds)
        least = self.phrases.least[phrase] + _STRAY_COST * ((phrase < 0) & _name_or_word(batch, evidence.candidate))
        odds[odds < np.minimum(least, best[evidence.text])] = _DROPPED
        chosen = choose(batch, evidence, odds, top + _SPARE, CROWDING)
        names, spellings = batch.candidate_tags(evidence.candidate[chosen.row])
        scores = (1 / (1 + np.exp(-chosen.logit.astype(np.float64)))).round(4).tolist()
        ends = chosen.counts.cumsum().tolist()
        return [
            self._worded(names[begin:end], scores[begin:end], spellings[begin:end], batch.stop_words)[:top]
            for begin, end in zip([0, *ends], ends, strict=False)
        ]

    def _worded(self, names: list[str], scores: list[float], spellings: list[str], stop: frozenset[str]) -> list[Tag]:
        """One text's tags after the table's blocks and merges, with their parents."""
        tags: dict[str, Tag] = {}
        given = 0
        for name, score, spelling in zip(names, scores, spellings, strict=True):
            if not (name := self._names.get(name, name)):
                continue
            if (known := tags.get(name)) is None:
                tags[name] = Tag(name, score, spelling)
            else:
                known.score, known.spelling = max(known.score, score), known.spelling or spelling
            for parent in self._parents.get(name, ()):
                if parent not in tags:
                    tags[parent], given = Tag(parent, round(score * _PARENT_SHARE, 4)), given + 1
        found = [tag for tag in tags.values() if tag.name not in stop] if stop else list(tags.values())
        return sorted(found, key=lambda tag: -tag.score) if given else found


def _name_or_word(batch: Batch, rows: NDArray[np.int32]) -> NDArray[np.bool_]:
    first, length = batch.candidates.token[rows], batch.candidates.length[rows]
    named = batch.word_classes == f.NAME
    return named[first] | named[first + length - 1] | (length == 1)  # type: ignore[no-any-return]
