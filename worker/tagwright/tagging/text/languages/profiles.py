"""What sets each language apart, as data. Code asks for a trait, never for a language.

The profiles are written in training/profiles/, one file a language, and `python -m training.language` ships them.
"""

from typing import Final, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from tagwright.tagging.text.characters import DATA

# The scripts that decide a language or a lexicon by themselves.
SCRIPTS: Final = ("other", "latin", "cyrillic", "han", "kana", "hangul", "thai", "greek", "hebrew", "arabic")
OTHER_SCRIPT, LATIN, CYRILLIC, HAN, KANA, HANGUL, THAI, GREEK, HEBREW, ARABIC = range(len(SCRIPTS))
# A noun's KIND in the lexicon is its place here.
GENDERS: Final = ("unknown", "masculine", "feminine", "neuter", "common", "plural")


class Traits(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The part of a profile that kernels read."""

    # How far it starts ahead in detection, in tenths of a power of ten.
    lead: int = 0
    # The most letters of an ending that says something of an unlisted word.
    longest_ending: int = 6
    # Words in Latin letters are looked up in the lexicon of that script's usual language.
    borrows_latin: bool = False
    # The word classes can be trusted to show a phrase. Otherwise only repetition or capitals do.
    classed: bool = False
    # The shipped tagger finds word classes in context, and the lexicon knows how often a word has a capital.
    tagged: bool = False
    # A compound is written with a space or a hyphen alike, and only its head has a plural: "real-time systems".
    open_compounds: bool = False
    # A compound is one word, so a noun ends its phrase: "Wärmepumpe".
    closed_compounds: bool = False
    # Every noun has a capital.
    capital_nouns: bool = False
    # The noun comes first, and adjectives and "de" follow it: "panneau solaire".
    head_first: bool = False
    # A noun that depends on another follows it, and keeps its case: "источник энергии".
    genitive_follows: bool = False
    # Adjectives take their noun's gender, so a noun of unknown gender is a tag without them.
    gendered: bool = False
    # An adjective can also come after its noun: "energia słoneczna".
    adjectives_follow: bool = False
    # Words change each other's form in ways that we cannot undo, so a phrase of several stays as it is written.
    phrases_as_written: bool = False
    # "And" and "in" are written as part of the word after them: "والكهرباء".
    proclitics: bool = False
    # An apostrophe sets a name's ending apart: "Ankara'da".
    apostrophe_endings: bool = False
    # Text has no spaces, and is cut into the likeliest words of the lexicon.
    cut_by_lexicon: bool = False
    # The word after it shows whether a word is a verb or a noun: "作ります", "そばを".
    auxiliaries_follow: bool = False
    # There is a space between the syllables of a word: "cà phê".
    spaced_syllables: bool = False
    # Particles are written as part of the noun before them, and end its phrase.
    particles: bool = False
    # Words never change, and a verb can be part of a term.
    isolating: bool = False


class Letters(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where a language departs from Unicode's rules. Each pair of strings maps letter to letter."""

    lower: tuple[str, str] = ("", "")  # Capitals, and their small letters.
    alike: tuple[str, str] = ("", "")  # Small letters, and those that they are compared as.
    ignored: str = ""  # Marks that are neither compared nor written.
    final: tuple[str, str] = ("", "")  # Small letters, and their forms at the end of a word.


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    code: str  # ISO 639-1
    name: str
    # Set for one language of each of SCRIPTS: the one that a text is taken to be in when only its script is known.
    usual_for: str | None = None
    # Which of the keyword ranker's networks scores its phrases.
    network: Literal["english", "chinese", "other"] = "other"
    traits: Traits = Traits()
    letters: Letters | None = None
    # For each of GENDERS, the endings that turn an adjective's dictionary form into that gender's. The first pattern
    # that fits is replaced.
    agreement: dict[str, list[tuple[str, str]]] = {}


PROFILES_FILE: Final = DATA / "profiles.json"
# A language's number is its place here. The first is for a text in none of the others.
PROFILES: Final = msgspec.json.decode(PROFILES_FILE.read_bytes(), type=tuple[Profile, ...])
LANGUAGES: Final = tuple(profile.code for profile in PROFILES)
# [languages] records. A kernel reads `traits[language].head_first`, and NumPy `TRAITS["head_first"][languages]`.
TRAITS: Final[NDArray[np.void]] = np.array(
    [msgspec.structs.astuple(profile.traits) for profile in PROFILES],
    [(field.name, np.bool_ if field.type is bool else np.uint8) for field in msgspec.structs.fields(Traits)],
)
# [SCRIPTS] the usual language of each.
USUAL: Final = np.array([[profile.usual_for for profile in PROFILES].index(script) for script in SCRIPTS], np.int8)
