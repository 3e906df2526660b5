"""What a vocabulary holds, whichever kind of file it came from."""

from collections import Counter

import msgspec

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import MAX_TAG_CHARS, clean
from tagwright.tagging.language_codes import language_code

MAX_LABELS = 2_000_000

# The text, and its language tag in lower case, which is empty where the file gives none.
Label = tuple[str, str]


class Concept(msgspec.Struct, gc=False):
    preferred: list[Label]
    others: list[Label]
    # Its URI, id or path, and those of the concepts that it stands under.
    key: str = ""
    parents: list[str] = []


def tidy(text: str) -> str:
    """Without odd or surrounding space."""
    text = " ".join(clean(text).split()).strip("\ufeff\u200b ")
    if len(text) > MAX_TAG_CHARS:
        raise TagwrightError(f"{text[:40]!r}… has {len(text):,} characters, and a term can have {MAX_TAG_CHARS}.")
    return text


def primary(language: str) -> str:
    return language.partition("-")[0]


def tag_names(concepts: list[Concept], language: str | None) -> list[str]:
    """Each concept's preferred label in `language`, else in English, in no language, or in the file's commonest."""
    used = Counter(tag for concept in concepts for _, tag in concept.preferred)
    wanted = language.lower().replace("_", "-") if language else ""
    if wanted and primary(wanted) not in map(primary, used):
        wanted = language_code(wanted[:60]) or wanted
    if wanted and any(used) and primary(wanted) not in map(primary, used):
        found = ", ".join(sorted(filter(None, used)))
        raise TagwrightError(f"No term is in the vocabulary_language {language!r}. Choose from: {found}.")

    def rank(tag: str) -> tuple[bool | int | str, ...]:
        asked = (tag != wanted, primary(tag) != primary(wanted)) if wanted else ()
        return (*asked, tag != "en", primary(tag) != "en", tag != "", -used[tag], tag)

    place = {tag: number for number, tag in enumerate(sorted(used, key=rank))}
    return [min(concept.preferred, key=lambda label: place[label[1]])[0] for concept in concepts]
