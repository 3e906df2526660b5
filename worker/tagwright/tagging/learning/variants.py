"""Finding tags that mean the same: other spellings, acronyms, and the short forms of names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tagwright.tagging.learning.reading import Collection
from tagwright.tagging.learning.traits import Traits

# British spellings as American ones. Short words are left alone, since "four" is not "for".
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})([iy])s(?=ation|ing\b|e[rd]?\b)", r"\1z"),
        (r"(?<=\w{3})our(?=\b|al\b|ing\b|hood|ite)", "or"),
        (r"(?<=\w\w[bt])re\b", "er"),
        (r"(?<=\w{3})ell(?=ing\b|er\b)", "el"),
        (r"(?<=\w{3})ogue\b", "og"),
        (r"(?<=fen|cen)ce\b", "se"),
        (r"(?<=\w)[ao]e(?=[mdst]\w\w)", "e"),
        # A gap between digits means something: "2.0", "1 2".
        (r"(?<!\d)[ .'’-]|[ .'’-](?!\d)|[\u0300-\u036f]", ""),
    )
]
# "Africa" is not short for "South Africa".
_NARROWING = frozenset("north south east west northern southern eastern western central new latin greater".split())  # noqa: SIM905
_SMALL_WORDS = frozenset(("of", "and", "&", "for", "the", "de", "der", "für", "und"))
# An acronym stays the tag where it is this many times as common as what it stands for.
_BETTER_KNOWN = 4


class Merge(NamedTuple):
    tag: str
    into: str
    sure: bool
    reason: str


def usual_spelling(name: str, collection: Collection) -> str:
    """The tag with the capitals that most documents give it."""
    cased: Counter[str] = Counter()
    for spelling, times in collection.written.get(name, Counter()).items():
        # A plural or a hyphen changes nothing in the letters that the tag has.
        words = zip(name.split(), spelling.split() if "-" in name else re.split("[ -]", spelling), strict=False)
        found = " ".join(theirs[: len(ours)] if theirs.lower().startswith(ours) else ours for ours, theirs in words)
        if found.lower() == name:
            cased[found] += times
    return cased.most_common(1)[0][0] if cased else name


def find_merges(collection: Collection, traits: Traits) -> dict[str, Merge]:
    """By the tag that would go. No sure merge leads to a tag that is itself merged."""
    spellings = {name: usual_spelling(name, collection) for name in collection.written}
    found: dict[str, Merge] = {}
    for merge in (
        *_twins(collection, spellings),
        *_respellings(traits),
        *_defined_acronyms(collection, traits, spellings),
        *_initials(traits, spellings),
        *_short_names(traits, spellings),
    ):
        into = merge.into
        while into in found and found[into].sure:
            into = found[into].into
        if into != merge.tag and (merge.tag not in found or merge.sure > found[merge.tag].sure):
            found[merge.tag] = merge._replace(into=into)
    for tag, merge in found.items():
        while merge.into in found and found[merge.into].sure:
            found[tag] = merge = merge._replace(into=found[merge.into].into)
    return {tag: merge for tag, merge in found.items() if tag != merge.into}


def _twins(collection: Collection, spellings: dict[str, str]) -> Iterator[Merge]:
    """One phrase that the text layer spells in two ways. "Windows" and "window" differ in their capitals, and stay."""
    for rarer, usual in sorted(collection.twins):
        one, other = spellings.get(rarer, rarer), spellings.get(usual, usual)
        if " " in rarer or " " in usual or (rarer in spellings and one.islower() == other.islower()):
            # A word goes to its singular, and a name to the form that it has outside headlines: "American Brands".
            uses = [collection.written.get(name, Counter()).total() for name in (rarer, usual)]
            better = uses[0] > uses[1] if one.istitle() else usual == f"{rarer}s" and other.islower()
            yield Merge(*((usual, rarer) if better else (rarer, usual)), True, "another form")


def _squashed(name: str) -> str:
    name = unicodedata.normalize("NFD", name)
    for pattern, replacement in _SPELLINGS:
        name = pattern.sub(replacement, name)
    return name


def _respellings(traits: Traits) -> Iterator[Merge]:
    groups = defaultdict(list)
    for row, name in enumerate(traits.names):
        if len(key := _squashed(name)) >= 4:
            groups[key].append(row)
    for key, rows in groups.items():
        usual = max(rows, key=lambda row: (traits.names[row][0].isalnum(), traits.documents[row]))
        for row in rows:
            if row != usual:
                # The shorter the letters, the likelier that they meet by chance.
                sure = len(key) >= 8 or traits.likeness(row, usual) >= 0.4
                yield Merge(traits.names[row], traits.names[usual], sure, "another spelling")


def _acronym_merge(traits: Traits, short: int, long: int, sure: bool, reason: str) -> Merge:
    if traits.documents[short] >= _BETTER_KNOWN * traits.documents[long]:
        short, long = long, short
    return Merge(traits.names[short], traits.names[long], sure, reason)


def _defined_acronyms(collection: Collection, traits: Traits, spellings: dict[str, str]) -> Iterator[Merge]:
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for (short, long), times in collection.definitions.items():
        meanings[short][long] += times
    for short, counted in sorted(meanings.items()):
        long = counted.most_common(1)[0][0]
        if short in traits.row and long in traits.row and short != long:
            one, other = traits.row[short], traits.row[long]
            agreed = sum(times for name, times in counted.items() if _squashed(name) == _squashed(long))
            # Two letters stand for many things, and one that is written small may be a word.
            likeness = 0.8 if len(short) < 3 or spellings.get(short, short).islower() else 0.5
            sure = agreed >= 0.75 * counted.total() and traits.likeness(one, other) >= likeness
            if traits.likeness(one, other) >= 0.3:
                yield _acronym_merge(traits, one, other, sure, "an acronym that documents define")


def _initials(traits: Traits, spellings: dict[str, str]) -> Iterator[Merge]:
    """Acronyms that no document defines, but that stand in the same documents as a phrase with their letters."""
    meanings = defaultdict(list)
    for long, name in enumerate(traits.names):
        words = name.split()
        for short in {"".join(word[0] for word in words if word not in skipped) for skipped in ((), _SMALL_WORDS)}:
            if len(short) > 2 and short in traits.row and spellings.get(short, "").isupper() and short not in words:
                meanings[traits.row[short]].append((traits.together(traits.row[short], long), long))
    for short_row, found in sorted(meanings.items()):
        together, long = max(found)
        if together >= 2 and traits.likeness(short_row, long) >= 0.7:
            sure = together >= max(3, 0.4 * traits.documents[long], 0.75 * sum(times for times, _ in found))
            yield _acronym_merge(traits, short_row, long, bool(sure), "its initials, in the same documents")


def _short_names(traits: Traits, spellings: dict[str, str]) -> Iterator[Merge]:
    """A name's last word ("Volcker"), or the start of its first ("Fed")."""
    ending, starting = defaultdict(list), defaultdict(list)
    for long, name in enumerate(traits.names):
        words = spellings.get(name, "").split()
        if 2 <= len(words) <= 3 and all(map(str.istitle, words)) and words[0].lower() not in _NARROWING:
            ending[words[-1].lower()].append(long)
            for cut in range(3, len(words[0]) - 2):
                starting[words[0][:cut].lower()].append(long)
    for name in sorted((ending.keys() | starting.keys()) & traits.row.keys()):
        if spellings.get(name, "").istitle():
            yield from _surname(traits.row[name], ending[name], traits)
            yield from _clipped(traits.row[name], starting[name], traits)


def _surname(short: int, fuller: list[int], traits: Traits) -> Iterator[Merge]:
    # "George Shultz", and not "State George Shultz".
    fuller = [long for long in fuller if traits.names[long].index(" ") > 1]
    fuller = [long for long in fuller if traits.names[long].count(" ") == 1] or fuller
    if not fuller:
        return
    long = max(fuller, key=traits.documents.__getitem__)
    full = traits.documents[long]
    either = traits.documents[short] + full - traits.together(short, long)
    named = min(traits.usage["named"][short], traits.usage["named"][long]) >= 0.7
    if named and full >= max(3, 0.3 * either) and traits.likeness(short, long) >= 0.7:
        alone = full >= 0.85 * traits.documents[fuller].sum()
        sure = alone and traits.usage["rare"][short] >= 0.48 and full >= 0.6 * either
        yield Merge(traits.names[short], traits.names[long], bool(sure), "a short form of the name")


def _clipped(short: int, fuller: list[int], traits: Traits) -> Iterator[Merge]:
    for long in fuller:
        together = traits.together(short, long)
        enough = max(3, 0.4 * traits.documents[long], 0.25 * traits.documents[short])
        if together >= enough and traits.likeness(short, long) >= 0.7:
            yield Merge(traits.names[short], traits.names[long], together >= 5, "a short form of the name")
