"""Keywords against gold phrases, by the usual protocol of keyphrase extraction.

Phrases match after case folding and Porter stemming, with hyphens as spaces. Precision divides by k, so a short list
gains nothing, and a repeated phrase wastes its place. Each figure is a mean over documents, in percent.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec
from nltk.stem.porter import PorterStemmer

from tagwright.tagging.text.batch import Text

CUTOFFS = (5, 10)

_WORD = re.compile(r"\w+[+#]*")
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
_stem = lru_cache(maxsize=1 << 18)(PorterStemmer().stem)


class Figures(msgspec.Struct):
    precision: float
    recall: float
    f1: float


class Part(msgspec.Struct):
    """`documents` have a gold phrase of this kind, and there are `phrases` of them. `at` is by cutoff."""

    documents: int
    phrases: int
    at: dict[int, Figures]


class KeywordScores(msgspec.Struct):
    """`present` takes only phrases that occur in the text, from gold and predictions alike. `absent` takes the rest."""

    all: Part
    present: Part
    absent: Part


def normal(phrase: str) -> str:
    return " ".join(map(_stem, _WORD.findall(phrase.casefold())))


def searchable(text: str) -> str:
    """Padded, so that `in` finds whole words only. Chinese has no spaces, and there each character is a word."""
    spaced = _UNSPACED.sub(r" \1 ", text)
    return f" {normal(spaced)} "


def searchable_text(text: Text) -> str:
    return f"{searchable(text.title)}|{searchable(text.body)}"


def keyword_scores(
    texts: Sequence[str], gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]
) -> KeywordScores:
    """`texts` are made by `searchable_text`."""
    parts: tuple[list[tuple[set[str], list[str]]], ...] = ([], [], [])
    for text, wanted, got in zip(texts, gold, predicted, strict=True):
        inside = {phrase: searchable(phrase) in text for phrase in (*wanted, *got)}
        for part, kinds in zip(parts, ((True, False), (True,), (False,)), strict=True):
            if answers := {normal(phrase) for phrase in wanted if inside[phrase] in kinds}:
                part.append((answers, [normal(phrase) for phrase in got if inside[phrase] in kinds]))
    return KeywordScores(*map(_part, parts))


def _part(documents: list[tuple[set[str], list[str]]]) -> Part:
    at = {}
    for k in CUTOFFS:
        counts = [(len(answers.intersection(got[:k])), len(answers)) for answers, got in documents]
        percent = 100 / max(1, len(counts))
        at[k] = Figures(
            percent * sum(right / k for right, _ in counts),
            percent * sum(right / wanted for right, wanted in counts),
            percent * sum(2 * right / (k + wanted) for right, wanted in counts),
        )
    return Part(len(documents), sum(len(answers) for answers, _ in documents), at)
