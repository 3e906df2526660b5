"""Ship a language, new or changed, from its file in profiles/: python -m training.language CODE..."""

import importlib
import math
import sys
from collections import Counter

import msgspec
import numpy as np
import stopwordsiso

from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.detection import LETTER_MARK
from tagwright.tagging.text.languages.profiles import LANGUAGES, PROFILES_FILE
from training.lexicons.entries import save
from training.sources import FOLDER, Source, lines, source

# A word rarer than this says nothing of a language.
FLOOR = 3.0
# The most that one letter can say, in tenths of a power of ten.
MOST_FOR_LETTER = 24


def every_source() -> list[Source]:
    """Those that are shipped keep their order, which decides ties in detection. New ones come last."""
    codes = {path.stem for path in FOLDER.glob("*.toml")}
    return [source(code) for code in (*(code for code in LANGUAGES if code in codes), *sorted(codes - set(LANGUAGES)))]


def ship_profiles(sources: list[Source]) -> None:
    rows = (msgspec.json.encode(own.profile) for own in sources)
    PROFILES_FILE.write_bytes(b"[\n" + b",\n".join(rows) + b"\n]\n")


def weights(own: Source) -> dict[str, int]:
    """How much each common word, and each letter in any other word, speaks for the language."""
    if own.profile.usual_for in ("han", "kana", "thai"):
        return {}
    zipfs, letters = own.frequencies(12_000), Counter()
    found = {word: round(10 * max(0, zipf - FLOOR)) for word, zipf in zipfs.items()}
    for word in list(zipfs)[1000:]:
        letters.update(letter for letter in set(word) if not letter.isascii())
    for letter, count in letters.items():
        found[LETTER_MARK + letter] = min(MOST_FOR_LETTER, round(10 * max(0, math.log10(500 * count / len(zipfs)))))
    if own.profile.letters:
        # Detection knows only Unicode's rules, by which "BALIK" is no "balık".
        unaccented = str.maketrans(*own.profile.letters.alike)
        found = {word.translate(unaccented).upper().lower(): weight for word, weight in reversed(found.items())} | found
    return found


def ship_detection(sources: list[Source]) -> None:
    known = [weights(own) for own in sources]
    listed = {word for own in known for word, weight in own.items() if word.startswith(LETTER_MARK) and weight}
    for own, found in zip(sources, known, strict=True):
        most = 12_000 if own.profile.usual_for == "latin" else 400 if own.recipe.builder == "plain" else 2500
        listed.update(sorted(found, key=found.__getitem__, reverse=True)[:most])
    words = sorted(listed - stopwordsiso.stopwords("zh"))
    table = np.array([[own.get(word, 0) for own in known] for word in words], np.uint8)
    np.savez_compressed(DATA / "languages.npz", words=lines(words), weights=table)


def ship_lexicon(own: Source) -> None:
    save(own, importlib.import_module(f"training.lexicons.{own.recipe.builder}").build(own))


if __name__ == "__main__":
    for code in sys.argv[1:]:
        ship_lexicon(source(code))
    ship_detection(every_source())
    ship_profiles(every_source())
