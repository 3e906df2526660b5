"""From a document to the text that methods read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from tagwright.errors import TagwrightError
from tagwright.tagging.language_codes import language_code
from tagwright.tagging.text.batch import Text
from tagwright.tagging.translations import WILDCARD, Translations, language_in

Document = Mapping[str, Any] | str

# Where a document holds our tags, unless its pipeline names another `output`.
FIELD = "autotags"

TITLES = ("title", "subject", "headline")
BODIES = ("text", "body", "content", "description", "abstract")
CONVENTIONAL = TITLES + BODIES

MAX_TEXT_CHARS = 16_000_000
MAX_NESTING = 100
MAX_TAGS = 1000
MAX_TAG_CHARS = 256

# A blank line ends a sentence in every language, so no phrase runs from one value into the next.
BETWEEN_VALUES = "\n\n"


class DocumentError(TagwrightError):
    """One document cannot be used. The others can."""


def conventional_fields(available: Iterable[str]) -> tuple[str, ...]:
    """Those of the available fields that have conventional names, in any letter case, titles first."""
    names = tuple(dict.fromkeys(available))
    if found := conventional_among(names):
        return found
    raise TagwrightError(
        f"No field has a conventional name ({', '.join(CONVENTIONAL)}). "
        f"Name the fields to read with --fields, title first. Candidates: {listed(names)}."
    )


def conventional_among(names: Iterable[Any]) -> tuple[str, ...]:
    found = [name for name in names if isinstance(name, str) and name.lower() in CONVENTIONAL]
    return tuple(sorted(found, key=lambda name: (CONVENTIONAL.index(name.lower()), name)))


def listed(names: Sequence[str], most: int = 40) -> str:
    shown = ", ".join(f"{name:.80}" for name in names[:most]) or "none"
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def check_fields(documents: Sequence[Document], fields: Sequence[str] = ()) -> None:
    """Stop where documents hold text, yet none has a field that we would read: that is a wrong name, not a gap."""
    for document in documents:
        if not isinstance(document, Mapping):
            return
        if any(has_field(document, name) for name in fields) if fields else conventional_among(document):
            return
    if candidates := field_paths(documents):
        if not fields:
            conventional_fields(candidates)
        raise TagwrightError(
            f"No document has the field {' or '.join(map(repr, fields))}. Found: {listed(candidates)}."
        )


def has_field(document: Document, path: str) -> bool:
    """A plain string is read whichever fields are named."""
    try:
        if isinstance(document, str):
            return True
        return bool(_translated(document, path) if path.endswith(WILDCARD) else _found(document, path, 0))
    except DocumentError:
        return True


def field_paths(documents: Iterable[Document]) -> list[str]:
    """The dotted paths at which these documents hold values."""
    paths: dict[str, None] = {}

    def visit(value: Any, path: str, depth: int) -> None:
        if depth > MAX_NESTING:
            return
        if isinstance(value, Mapping):
            for key, inner in value.items():
                visit(inner, f"{path}.{key}" if path else str(key), depth + 1)
        elif isinstance(value, list | tuple):
            for inner in value[:20]:
                visit(inner, path, depth + 1)
        elif value is not None and path not in ("", "id", "_id"):
            paths[path] = None

    for document in documents:
        visit(document, "", 0)
    return list(paths)


def values_at(document: Mapping[str, Any], path: str) -> list[str]:
    """The strings and numbers at a dotted path, as the engine finds them: through objects, arrays and dotted keys."""
    if "." not in path:
        value = document.get(path)
        if value is None:
            return []
        if type(value) is str:
            return [clean(value)]
    return [text for value in _found(document, path, 0) if (text := _as_text(value)) is not None]


def _found(value: Any, path: str | None, depth: int) -> list[Any]:
    if depth > MAX_NESTING:
        raise DocumentError(f"The document nests more than {MAX_NESTING} levels deep. Flatten it.")
    if hasattr(value, "tolist"):  # The rows of a data frame hold NumPy's arrays.
        value = value.tolist()
    if isinstance(value, list | tuple):
        # An empty array shows that the field exists, as a null does.
        return [leaf for inner in value or [None] for leaf in _found(inner, path, depth + 1)]
    if path is None:
        return [value]
    if not isinstance(value, Mapping):
        return []
    leaves = _found(value[path], None, depth + 1) if path in value else []
    dot = -1
    while (dot := path.find(".", dot + 1)) >= 0:
        if path[:dot] in value:
            leaves += _found(value[path[:dot]], path[dot + 1 :], depth + 1)
    return leaves


def _as_text(value: Any) -> str | None:
    if isinstance(value, str):
        return clean(str(value))
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real | Decimal):
        # NaN is how a data frame says "missing", and it writes a column of whole numbers with gaps as 1.0.
        number = float(value)
        return None if number != number else repr(number).removesuffix(".0")
    return None


def clean(text: str) -> str:
    """Without NUL and lone surrogates, which JSON can spell but UTF-8 and C libraries cannot hold."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", " ")


def tags_at(document: Document, path: str, split: Callable[[str], list[str]] | None = None) -> list[str]:
    """People's own tags: distinct, and without blank ones or surrounding space."""
    values = [] if isinstance(document, str) else values_at(document, path)
    if split:
        values = [part for value in values for part in split(value)]
    tags = list(dict.fromkeys(tag for value in values if (tag := value.strip())))
    if len(tags) > MAX_TAGS:
        raise DocumentError(f"{path} holds {len(tags):,} tags, and the limit is {MAX_TAGS:,}.")
    if tags and len(longest := max(tags, key=len)) > MAX_TAG_CHARS:
        raise DocumentError(f"{path} holds a tag of {len(longest):,} characters, and the limit is {MAX_TAG_CHARS}.")
    return tags


def language_of(document: Document, field: str | None, otherwise: str | None) -> str | None:
    if field and not isinstance(document, str) and (values := values_at(document, field)):
        return language_code(values[0][:40]) or otherwise
    return otherwise


@lru_cache(maxsize=256)
def _roles(fields: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The title's fields and the body's.

    Conventional names in their conventional order go by name, so that a document gets the same tags whether the list
    was left out, taken from its own keys or taken from an index's mapping.
    """
    names = tuple(name[:-2] if name.endswith(WILDCARD) else name for name in fields)
    if names == conventional_among(names):
        titles = sum(name.lower() in TITLES for name in names)
    else:
        titles = int(len(fields) > 1)
    return fields[:titles], fields[titles:]


@lru_cache(maxsize=256)
def _conventional_roles(keys: tuple[Any, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return _roles(conventional_among(keys))


def read_text(document: Document, fields: tuple[str, ...], language: str | None = None) -> Text:
    """A plain string is a body. With no `fields`, the conventional ones are read."""
    if isinstance(document, str):
        text = Text("", clean(document), language)
    elif fields and _has_wildcard(fields):
        text = _translations(document, fields, language)
    else:
        titles, bodies = _roles(fields) if fields else _conventional_roles(tuple(document))
        text = Text(_joined(document, titles), _joined(document, bodies), language)
    if (size := len(text.title) + len(text.body)) > MAX_TEXT_CHARS:
        raise DocumentError(f"The text has {size:,} characters, and the limit is {MAX_TEXT_CHARS:,}. Split it.")
    return text


@lru_cache(maxsize=256)
def _has_wildcard(fields: tuple[str, ...]) -> bool:
    return any(name.endswith(WILDCARD) for name in fields)


def _translated(document: Mapping[str, Any], name: str) -> dict[str, str]:
    """The paths that a name such as `title.*` stands for in this document, each with its language."""
    steps, paths = name.split("."), set[str]()
    for depth in range(len(steps)):
        prefix = ".".join(steps[:depth])
        for inner in _found(document, prefix, 0) if prefix else [document]:
            paths.update(f"{prefix}.{key}".lstrip(".") for key in (inner if isinstance(inner, Mapping) else ()))
    return {path: language for path in sorted(paths) if (language := language_in(path, name))}


def _translations(document: Mapping[str, Any], fields: tuple[str, ...], language: str | None) -> Text:
    """Fields without a wildcard are in the document's own `language`."""
    read: dict[str | None, tuple[list[str], list[str]]] = {}
    for role, names in enumerate(_roles(fields)):
        for name in names:
            for path, own in (_translated(document, name) if name.endswith(WILDCARD) else {name: language}).items():
                if value := _joined(document, (path,)):
                    read.setdefault(own, ([], []))[role].append(value)
    join = BETWEEN_VALUES.join
    parts = tuple(Text(join(titles), join(bodies), own) for own, (titles, bodies) in read.items())
    if len(parts) < 2:
        return parts[0] if parts else Text("", "", language)
    return Translations(join(part.title for part in parts), join(part.body for part in parts), None, parts)


def _joined(document: Mapping[str, Any], fields: tuple[str, ...]) -> str:
    if not fields:
        return ""
    if len(fields) == 1 and type(value := document.get(fields[0])) is str and "." not in fields[0]:
        return value if value.isascii() and "\0" not in value else clean(value)
    return BETWEEN_VALUES.join(value for name in fields for value in values_at(document, name) if value)
