"""Words that typesetting broke, at a hyphen at a line's end or beside a ligature, made whole again."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from tagwright.tagging.text.cleaning.rule import spliced, word_set
from tagwright.tagging.text.flags import ZIPF
from tagwright.tagging.text.languages.letters import letters_of
from tagwright.tagging.text.languages.lexicon import lexicon
from tagwright.tagging.text.languages.profiles import LANGUAGES
from tagwright.tagging.text.word_hashes import hash_words

_LETTER = "A-Za-zÀ-ɏͰ-ӿḀ-ỿﬀ-ﬆ"
BROKEN_WORD = rf"[{_LETTER}][-‐¬](?:[ \t]*\r?\n| [{_LETTER}])|\x{{ad}}\s|[ﬀ-ﬆ] | [ﬀ-ﬄ]|(?:fl|[^Ii-]fi) [a-z]"

# The end of a line, with the margin of the next. A new column or page leaves a blank line.
_LINE_END = r"[ \t]*+\r?\n(?:[ \t]*+\r?\n)?[ \t>\f]*+"
_SOFT_HYPHEN = re.compile(rf"\u00ad(?:{_LINE_END}| )(?=\w)")
_HYPHEN = re.compile(rf"-(?<=[^\W\d_].)(?:(?P<line_end>{_LINE_END})| )(?=(?P<right>[^\W\d_]{{1,40}}+|\d))")
# A search for one fixed beginning is many times quicker than a search for any of several.
_LIGATURES = [(mark, re.compile(mark)) for mark in "ﬀﬁﬂﬃﬄﬅﬆ"] + [
    (f"{pair} ", re.compile(f"{pair}(?= [a-z])")) for pair in ("fi", "fl")
]
_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)*+")
_WHOLE_WORD = re.compile(rf"(?<![^\W\d_])(?<![^\W\d_]-){_WORD.pattern}")
_LETTERS = re.compile(r"[^\W\d_]*+")
_LONGEST, _SAMPLE, _MOST_SEARCHES = 40, 1000, 100
# After a hyphen, these show that a word's other half comes later: "pre- and post-war", "Ein- und Ausgang".
_CONJUNCTIONS = word_set(
    "and or nor to vs versus as but und oder bzw bis sowie als en of et ou y e o och og eller ja tai i és и или"
)
# Word lists have these, because people mistype them as words.
_ENDINGS = word_set("ing ings ed er ers es ly tion tions sion ness ment ments ity ive al ful ance ence ous ize ized")
# These write a compound as one word, so a hyphen before a small letter is nearly always the typesetter's.
_CLOSED_COMPOUNDS = frozenset(["de", "nl", "sv", "da", "no", "is", "fi", "hu"])
# In Zipf values: a word that everybody knows, one such as "the", and the billion words that they are counted in.
_COMMON, _EVERYDAY, _ALL_WORDS = 3.0, 6.0, 9.0


class _Words:
    """How common words are in a text's language, and which of them the text itself uses."""

    def __init__(self, text: str, declared: str | None) -> None:
        self.text, self.declared = text, declared
        self._searches = 0

    def uses(self, word: str) -> bool:
        """Whether the text has this folded word on its own. A few are looked for, and for more its words are listed."""
        at = -1
        while self._searches < _MOST_SEARCHES:
            self._searches += 1
            if (at := self._folded_text.find(word, at + 1)) < 0:
                return False
            if (found := _WHOLE_WORD.match(self._folded_text, at)) and found[0] == word:
                return True
        return word in self._used

    @cached_property
    def _folded_text(self) -> str:
        return _folded(self.text)

    @cached_property
    def _used(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self._folded_text))

    @cached_property
    def language(self) -> int:
        if self.declared:
            return LANGUAGES.index(self.declared) if self.declared in LANGUAGES else 0
        sample = self.text[max(len(self.text) // 2 - _SAMPLE // 2, 0) :][:_SAMPLE]
        # Detecting takes longer than all the mending, and two of these leave no doubt.
        if sample.count(" the ") + sample.count(" and ") > 1 + len(sample) // 400:
            return LANGUAGES.index("en")
        # A batch cleans its texts with this module. Words between tabs give it nothing to mend.
        from tagwright.tagging.text.batch import Batch, Text

        return int(Batch([Text("", "\t".join(_folded(sample).split()))]).language_numbers[0])

    def zipf(self, words: Iterable[str]) -> dict[str, float]:
        """The Zipf value of each word, which is 0 for one that the language's lexicon lacks."""
        listed, known = list(set(words)), lexicon(self.language)
        rows = known.words.rows(hash_words(listed, letters_of(self.language)))
        return dict(zip(listed, ((rows >= 0) * known.entries[rows, ZIPF] / 10).tolist(), strict=True))


def mended(text: str, language: str | None) -> str:
    if "\u00ad" in text:
        text = _SOFT_HYPHEN.sub("", text)
    # A scanner reads the hyphen at a line's end as ¬.
    text = text.replace("‐", "-").replace("¬\n", "-\n")
    words = _Words(text, language)
    return _without_hyphens(_without_ligature_gaps(text, words), words)


def _folded(word: str) -> str:
    if not word.isascii():
        for ligature in "ﬀﬁﬂﬃﬄﬅﬆ":
            word = word.replace(ligature, unicodedata.normalize("NFKC", ligature))
    return word.lower()


def _letters_before(text: str, end: int) -> str:
    found = _LETTERS.match(text[max(end - _LONGEST, 0) : end][::-1])
    return found[0][::-1] if found else ""


def _letters_after(text: str, start: int) -> str:
    found = _LETTERS.match(text, start, start + _LONGEST)
    return found[0] if found else ""


def _without_hyphens(text: str, words: _Words) -> str:
    breaks = [
        (found, _letters_before(text, found.start()), found["right"])
        for found in _HYPHEN.finditer(text)
        if found["line_end"] or (found["right"].islower() and found["right"] not in _CONJUNCTIONS)
    ]
    if not breaks:
        return text
    zipf = words.zipf(_folded(word) for _, left, right in breaks for word in (left, right, left + right))
    # Within a line, "- " is a dash, unless the text shows by a sure case that its line ends were turned into spaces.
    halves = [(_folded(left), _folded(right)) for _, left, right in breaks]
    is_typeset = LANGUAGES[words.language] in _CLOSED_COMPOUNDS or any(
        zipf[first + second] > min(zipf[first], zipf[second], _COMMON) for first, second in halves
    )
    cuts = []
    for (found, left, right), (first, second) in zip(breaks, halves, strict=True):
        start, end = found.span()
        same_case = left.isupper() if right.isupper() else right.islower() and not left[1:].isupper()
        may_be_typeset = is_typeset and (zipf[second] < _EVERYDAY or zipf[first + second] > 0)
        if not (found["line_end"] or may_be_typeset or max(zipf[first], zipf[second]) < _COMMON):
            continue
        if not same_case or len(left) == 1:
            # "Baden-Württemberg", "COVID-19" and "e-mail" keep their hyphens.
            if found[0].count("\n") < 2:
                cuts.append((start + 1, end))
        elif second not in _CONJUNCTIONS or (zipf[first + second] and (second != "und" or zipf[first] < _COMMON)):
            cuts.append((start if _is_one_word(first, second, words, zipf) else start + 1, end))
    return spliced(text, cuts, "")


def _is_one_word(first: str, second: str, words: _Words, zipf: dict[str, float]) -> bool:
    whole, both_words = first + second, min(zipf[first], zipf[second]) >= _COMMON
    if (not both_words and zipf[whole]) or second in _ENDINGS:
        return True
    if (is_used := words.uses(whole)) != words.uses(f"{first}-{second}"):
        return is_used
    if LANGUAGES[words.language] in _CLOSED_COMPOUNDS:
        return True
    # People also write "longterm", but far less often than either of its words.
    return not both_words or zipf[whole] >= max(2.0, min(zipf[first], zipf[second], 5.5) - 2.3)


class _Reading(NamedTuple):
    """One way to read the words around a ligature, and the spaces that it takes out."""

    words: list[str]
    joined: str  # The word that holds the ligature.
    cuts: list[tuple[int, int]]
    # Whether it may make a word that nobody lists. Only the gap after a real ligature is that sure.
    is_bold: bool


def _without_ligature_gaps(text: str, words: _Words) -> str:
    """Of the ways to read "of ﬁ ce", the one whose words are likeliest is taken."""
    spans = sorted(found.span() for mark, pattern in _LIGATURES if mark in text for found in pattern.finditer(text))
    places = [readings for span in spans if len(readings := _readings(text, *span)) > 1]
    if not places:
        return text
    zipf = words.zipf(word for place in places for reading in place for word in reading.words)

    def likelihood(reading: _Reading) -> float:
        if reading.cuts and not reading.is_bold and not zipf[reading.joined]:
            return -math.inf
        # A word that nobody lists is the less likely the longer it is.
        return sum((zipf[word] or 1 - len(word) / 2) - _ALL_WORDS for word in reading.words)

    return spliced(text, (cut for readings in places for cut in max(readings, key=likelihood).cuts), "")


def _readings(text: str, start: int, end: int) -> list[_Reading]:
    gap_before, gap_after = text[start - 1 : start] == " ", text[end : end + 1] == " "
    left, right = _letters_before(text, start - gap_before), _letters_after(text, end + gap_after)
    readings = []
    for close_before in range(1 + (gap_before and bool(left))):
        for close_after in range(1 + (gap_after and right.islower())):
            written = left + " " * (gap_before - close_before) + text[start:end] + " " * (gap_after - close_after)
            if close_before > close_after and text[start] == "f":  # "sci fi"
                continue
            cuts = [(start - 1, start)] * close_before + [(end, end + 1)] * close_after
            is_bold = not close_before and text[start] in "ﬁﬂﬃﬄ"
            words = _folded(written + right).split()
            readings.append(_Reading(words, words[bool(left) and gap_before > close_before], cuts, is_bold))
    return readings
