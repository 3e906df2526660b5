"""Strings that a machine made up: keys, tokens, hashes and encoded files. No name looks like them."""

import re
from collections.abc import Iterator

import re2

from tagwright.tagging.text.cleaning.rule import BLANK, Rule

_CASE, _DIGIT = "[a-z][A-Z]", "(?:[A-Za-z][0-9]|[0-9][A-Za-z])"
_ISSUERS = (
    r"\b(?:AKIA|AIza|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sprt]k_(?:live|test)_|whsec_|sk-(?:proj|ant)-|SG\.)"
)
_PASSWORD_HASH = r"\$(?:2[aby]|argon2id?|[156y]|apr1)\$"
_ISSUED = (
    rf"{_ISSUERS}[\w.-]{{12,}}|{_PASSWORD_HASH}[!-~]{{12,}}|\bASIA[A-Z0-9]{{16}}"
    r"|eyJ[\w-]{8}[\w.=-]*"  # A JSON Web Token.
    r"|\b[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3,}\b"  # A licence key.
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
)
# Two switches between letters and digits or between cases, which are not just those of "wordsWrittenTogether".
_SWITCHING = f"(?:{_DIGIT}[A-Za-z0-9]*(?:{_DIGIT}|{_CASE})|{_CASE}[A-Za-z0-9]*{_DIGIT}|{_CASE}+[a-z]{{1,2}}[A-Z])"
_GROUPS = "-[0-9A-Fa-f]{4}-[0-9A-Fa-f]{4}-|-[0-9A-Z]{5}-[0-9A-Z]{5}-"
SIGN = f"{_ISSUERS}|{_PASSWORD_HASH}|ASIA[A-Z0-9]|eyJ|{_GROUPS}|{_SWITCHING}"

_CANDIDATE = re2.compile(rf"(?:{_ISSUED})|[\w+/-]*{_SWITCHING}[\w+/-]*=*".encode())
_IS_ISSUED = re2.compile(_ISSUED.encode())
_ENCODED_LINES = re2.compile(
    rb"data:[\w.+/-]+;base64,[\w+/=]*"
    rb"|(?:[A-Za-z0-9+/]{60,}(?:\r?\n[ \t>]*)?)+(?:[A-Za-z0-9+/]*=+|[A-Za-z0-9+/]{4,}(?m:\r?$))?"
)
_PIECE = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]|\d++")
_WORD_LIKE = re.compile(
    r"https?|html|xml|sql|ssl|tls|pdf|css|std|cfg|msg|"
    r"(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouypct]|[^aeiounrlbd][jxz]))[a-z]{3,}"
)
_ELEMENT = (
    "A[gls]|B[aeir]?|C[adelorsu]?|Dy|E[ru]|Fe?|G[ade]|H[efgo]?|I[nr]?|K|L[aiu]|M[gno]|N[abdi]?|O|P[bdrt]?|R[behu]|"
    "S[bceimnr]?|T[abeil]|U|V|W|Yb?|Z[nr]"
)
_FORMULA = re.compile(rf"(?:(?:{_ELEMENT})\d{{0,2}}+)++[xy]?")
_SHORTEST, _SURELY_NO_NAME = 12, 100


def random_spans(text: bytes) -> Iterator[tuple[int, int]]:
    """Where such strings stand in a text that is encoded as UTF-8."""
    for found in _CANDIDATE.finditer(text):
        start, end = found.span()
        if end - start >= _SHORTEST and (is_random(text[start:end].decode()) or _IS_ISSUED.search(text[start:end])):
            yield start, end


def is_random(string: str) -> bool:
    """Whether its letters change case, or give way to digits, more often than those of words written together."""
    segments = re.split("[^A-Za-z0-9]", string)
    if any(len(segment) >= _SHORTEST and _is_jumbled([segment]) for segment in segments):
        return True
    return len(string) >= 20 and max(map(len, segments)) >= 7 and _is_jumbled([part for part in segments if part])


def _is_jumbled(segments: list[str]) -> bool:
    length = sum(map(len, segments))
    if length > _SURELY_NO_NAME and len(segments) == 1:
        return True
    pieces = [piece for segment in segments for piece in _PIECE.findall(segment)]
    switches = len(pieces) - len(segments)
    is_long = length >= 20
    if (
        switches < (2 if is_long else 3)
        or switches < length / (12 if is_long else 7)
        or all(map(_FORMULA.fullmatch, segments))
    ):
        return False
    in_words = sum(len(piece) for piece in pieces if not piece.isupper() and _WORD_LIKE.fullmatch(piece[:40].lower()))
    numbers = sum(map(str.isdigit, pieces))
    if numbers > 2:
        return in_words < length * (0.85 if is_long else 0.7)
    return in_words < length * (0.55 if switches > 4 else 0.3)


def _without_encoded_files(text: str) -> str:
    return str(_ENCODED_LINES.sub(f"{BLANK}\n".encode(), text.encode("utf-8", "replace")).decode())


BASE64 = Rule(f"{_SWITCHING}[A-Za-z0-9+/]*{_SWITCHING}", _without_encoded_files)
