"""A user's regular expression, written as for Python and run by RE2, whose time is linear in any text."""

import importlib
import platform
import re
from collections.abc import Iterable
from typing import Any

import re2

# RE2's own \w, \d and \s know only ASCII. These go inside square brackets.
_CATEGORIES = {"WORD": r"\pL\pN_", "DIGIT": r"\p{Nd}", "SPACE": r"\s\v\pZ"}
_ANCHORS = {"BEGINNING": "^", "BEGINNING_STRING": "^", "END": "$", "END_STRING": "$"}
_ANCHORS |= {"BOUNDARY": r"\b", "NON_BOUNDARY": r"\B"}
_UNSUPPORTED = {
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a condition",
    "POSSESSIVE_REPEAT": "a possessive repeat",
    "ATOMIC_GROUP": "an atomic group",
}
_WORD = re.compile(r"\w")


class Pattern:
    """Raises ValueError for an expression that is wrong, or that no linear-time engine can run."""

    def __init__(self, expression: str) -> None:
        try:
            self._compile(expression)
        except (ImportError, AttributeError, KeyError, TypeError) as error:
            raise ValueError(
                f"Tagwright cannot read regular expressions on Python {platform.python_version()}. "
                "Upgrade Tagwright, or list the tags under `block`"
            ) from error

    def _compile(self, expression: str) -> None:
        # Python's own parser, so that every expression keeps its meaning. It is private, and could change or go.
        parser = importlib.import_module("re._parser")
        self._no_limit = parser.MAXREPEAT
        try:
            tree = parser.parse(expression)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"Not a regular expression: {error}") from None
        # RE2's \b knows only ASCII too. So each character is then put between two that tell whether it is a letter.
        self._padded = "_BOUNDARY" in repr(tree)
        options = re2.Options()
        options.case_sensitive, options.dot_nl, options.log_errors = False, True, False
        try:
            self._search = re2.compile(
                f"^(?:...)*{self._all(tree)}" if self._padded else self._all(tree), options
            ).search
        except re2.error:
            raise ValueError("It repeats too much. Use + or * in the place of large counts such as {2000}") from None

    def is_in(self, text: str) -> bool:
        if self._padded:
            text = "".join(f"x{one}x" if _WORD.match(one) else f"-{one}-" for one in text)
        return self._search(text.encode("utf-8", "replace")) is not None

    def _all(self, nodes: Iterable[tuple[Any, Any]]) -> str:
        return f"(?:{''.join(self._one(kind.name, value) for kind, value in nodes)})"

    def _one(self, kind: str, value: Any) -> str:
        if kind in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            character = _character(kind, value)
            return f".{character}." if self._padded else character
        if kind == "AT":
            return _ANCHORS[value.name.removeprefix("AT_")]
        if kind == "BRANCH":
            return f"(?:{'|'.join(map(self._all, value[1]))})"
        if kind == "SUBPATTERN":
            return f"(?{'-i' if value[2] & re.IGNORECASE else ''}:{self._all(value[3])})"
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, inner = value
            return f"{self._all(inner)}{{{least},{'' if most == self._no_limit else most}}}"
        raise ValueError(
            f"It has {_UNSUPPORTED.get(kind, 'a look-ahead or look-behind')}, which could make matching take hours. "
            "Write it without, or list the tags under `block`"
        )


def _character(kind: str, value: Any) -> str:
    if kind == "ANY":
        return "."
    if kind != "IN":
        return f"[{'^' * (kind == 'NOT_LITERAL')}\\x{{{value:x}}}]"
    members, lacking, negated = "", [], False
    for member, inner in value:
        if member.name == "NEGATE":
            negated = True
        elif member.name == "CATEGORY" and "NOT_" in inner.name:
            lacking.append(_CATEGORIES[inner.name.rpartition("_")[2]])
        elif member.name == "CATEGORY":
            members += _CATEGORIES[inner.name.rpartition("_")[2]]
        else:
            members += "-".join(f"\\x{{{point:x}}}" for point in (inner if member.name == "RANGE" else [inner]))
    if not negated:
        return f"(?:{'|'.join([*(f'[^{one}]' for one in lacking), *([f'[{members}]'] if members else [])])})"
    if not lacking:
        return f"[^{members}]"
    # "[^\\W\\d_]" is a letter. RE2 cannot take one set from another, so the few sets that remain are written out.
    if lacking == [_CATEGORIES["WORD"]]:
        return rf"[^\pM\pP\pS\pZ\pC{members}]" if r"\x{5f}" in members else rf"(?:_|[^\pM\pP\pS\pZ\pC{members}])"
    raise ValueError(r"It has \D or \S inside [^…]. Write \d or \s in its place")
