"""Fields that come once for each language: `title.*` names `title.en` and `title.de`, and `title_*` `title_de`."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from tagwright.tagging.language_codes import is_language_tag, language_code
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Text

WILDCARD = "*"


class Translations(Text, frozen=True, gc=False):
    """A document in several languages. Its `title` and `body` hold them all, and `parts` has each one by itself."""

    parts: tuple[Text, ...] = ()


def language_in(path: str, name: str) -> str | None:
    """The language for which `path` stands in a field's `name`: "de" for `title.de` and `title.*`."""
    prefix = name.removesuffix(WILDCARD)
    if prefix == name or not path.startswith(prefix) or not is_language_tag(key := path[len(prefix) :][:40]):
        return None
    return language_code(key)


def named_paths(names: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The `names`, with each that ends in `*` replaced by those of `paths` that it stands for."""
    found = sorted(set(paths))
    return [
        path
        for name in names
        for path in ([path for path in found if language_in(path, name)] if name.endswith(WILDCARD) else [name])
    ]


def parts_of(text: Text) -> tuple[Text, ...]:
    return text.parts if isinstance(text, Translations) else (text,)


def merged(rows: Sequence[list[Tag]], top: int) -> list[Tag]:
    """One list from the tags of each language. The languages take turns, so that none crowds out the others."""
    if len(rows) == 1:
        return rows[0]
    kept: dict[str, Tag] = {}
    for turn in zip_longest(*rows):
        for tag in sorted(filter(None, turn), key=lambda tag: -tag.score):
            kept.setdefault(tag.name, tag)
    return sorted(list(kept.values())[:top], key=lambda tag: -tag.score)
