"""Passwords, keys and tokens, cut out of a text so that no method can make a tag of them.

A secret is known by its shape (see `random_strings`), or by the word that announces it.
"""

import re
from collections.abc import Iterator

import re2

from tagwright.tagging.text.cleaning import random_strings
from tagwright.tagging.text.cleaning.rule import BLANK, Rule, spliced, word_set

_PASSWORD = (
    "pass[ _-]?(?:word|phrase|code)|passw(?:or)?[dt]|kennwort|mots? de passe|contraseña|palavra-passe|wachtwoord|"
    "lösenord|adgangskode|passord|salasana|hasło|heslo|şifre|jelszó|mật khẩu|kata sandi|парол[ьяе]|密码|密碼|口令|"
    r"パスワード|비밀번호|credentials?|\b(?:senha|pwd|psk)\b|_pwd?\b|_pass\b"
)
_KEY = r"(?:api|access|secret|private|licen[cs]e|auth|account|recovery|wi-?fi|wpa2?)[ _-]?(?:key|token|code)|密钥|令牌"
# These are everyday words too, so they announce a secret only right before it.
_WEAK = r"(?:secret|token|key|\bpass|\bpw|\bpin|\blogin|\bclave)s?(?:[\"']?[ \t]*[:=]| (?:is|was) )|bearer |: basic "
_CUE = rf"(?i:({_PASSWORD})|({_KEY})|{_WEAK})| (?:-u|--user) | -p"
# The same, without the everyday uses that are followed by nothing odd.
SIGN = (
    rf"(?i:{_PASSWORD}|{_KEY}|(?:secret|token|key|pass|pw|pin|login|clave)s?"
    r"(?:[\"']?[ \t]*[:=]| (?:is|was) \S*[0-9!@#$%])|bearer |: basic )| (?:-u|--user) | -p\S"
)
_CUES = re2.compile(_CUE.encode())

# Chinese, Japanese and Korean put no space around a value.
_IN_VALUE = r"[^\s\u3000-\u9fff\uac00-\ud7a3]"
_VALUE = f"{_IN_VALUE}++"
_TOKEN = re.compile(rf"{_VALUE}|\S")
_QUOTED = r"""(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\n]{1,200}+`|[“‘„«][^\n“”’»]{1,200}+[“”’»])"""
_ASSIGNED = re.compile(
    rf"""(?P<name>\w*+["']?)[ \t]*+(?P<sign>=>|:=|[=:])(?P<gap>[ \t]*+)"""
    rf"(?P<value>{_QUOTED}|(?:(?!;\w++=){_IN_VALUE})++)"
)
_LINKS = word_set("is was to be now as : = - ist lautet est es é è är er on to jest je это 是 为 為 成 は 는 은")
# "Cannot reset the password in Office365" names a product.
_PLACES = word_set("in on for of from via at under since into by für im pour sur dans para en")
_STATE = re.compile(
    r"\w+(?:ed|ing|ble|ly)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|empty|blank|null|none|true|false|set|"
    r"reset|lost|stolen|forgotten|unknown|long|short|safe|fine|ok|good|bad|same|different|optional|mandatory|"
    r"the|an?|not|no|too|in|it|that|this|what|how|why|you|your|my|our|to|and|for|with|of",
    re.IGNORECASE,
)
_STANDARD = re.compile(
    r"(?:(?:hmac|sha|md|aes|rsa|des|pbkdf|argon|blake|ripemd|crc|utf|base|oauth|saml|fido|ipv|tls|ssl|ssh|wpa|ntlm|"
    r"pkcs|ed|curve|chacha|hs|rs|es|x|v|iso|rfc|cve|cwe|fips|nist|log4j|win|windows|python)(?:[-_.#v]?\d++[a-z]{0,2})*+"
    r"[-_/]?)++|\d++-?[a-z]++|[\d.,:/-]++",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"://|\w@[\w-]++\.\w")
_ODD = re.compile(r"\d|\w[!@#$%^&*+~]|[!@#$%^&*+~]\w")
_EDGES = "\"'`“”‘’„«»()[]{}<>.,;:?"
# How far from the word "password" one is looked for, in characters.
_BEFORE, _AFTER = 40, 100
_ELEMENT = re.compile(r"<([\w:-]{0,40}?(?:password|passwd|secret|token|api_?key))>[^<]{1,500}+(?=</)", re.IGNORECASE)


def without_secrets(title: str, body: str, has_cue: bool) -> tuple[str, str]:
    """Each secret is cut out wherever it stands, also where nothing announces it. `has_cue`: SIGN was found."""
    # No text holds NUL, and a title can announce what the body begins with.
    data = f"{title.replace(chr(0), ' ')}\n\0\n{body}".encode("utf-8", "replace")
    spans, values = list(random_strings.random_spans(data)), set()
    for cue in _CUES.finditer(data) if has_cue else ():
        for start, end, value in _announced(data, cue.start(), cue.end(), bool(cue.group(1)), bool(cue.group(2))):
            spans.append((start, end))
            if _is_odd(value := value.strip(_EDGES + "!")):
                values.add(value)
    if not spans:
        return title, body
    text = spliced(data, sorted(spans), BLANK.encode()).decode("utf-8", "replace")
    if values:
        text = _TOKEN.sub(lambda token: BLANK if _holds(token[0], values) else token[0], text)
    title, _, body = text.partition("\0")
    return title.removesuffix("\n"), body.removeprefix("\n")


def _holds(token: str, values: set[str]) -> bool:
    return not token.isalpha() and not values.isdisjoint([token.strip(_EDGES + "!"), *re.split(r"\W", token)])


def _is_odd(value: str, shortest: int = 6) -> bool:
    """Whether it looks like a password, and not like a word, a number or the name of a standard."""
    if len(value) < shortest or not _ODD.search(value.rstrip("!")) or _ADDRESS.search(value):
        return False
    return not _STANDARD.fullmatch(value[:100])


def _announced(data: bytes, start: int, end: int, is_password: bool, is_key: bool) -> Iterator[tuple[int, int, str]]:
    """The span in `data`, and the text, of each secret that the cue at `start:end` announces."""
    cue = data[start:end].decode()
    if cue == " -p" and not re.search(rb"(?:mysql|mariadb|sshpass|login)[^\n]*\Z", data[max(start - 200, 0) : start]):
        return
    if not (is_password or is_key) and cue[-1] in ":=":
        end -= len(cue) - len(cue[:-1].rstrip(" \t\"'"))
    after = data[end : end + 4 * _AFTER].decode("utf-8", "ignore").replace("\0", " ")
    in_name = data[max(start - 1, 0) : start] == b"_" or cue[0] == "_" or data[max(start - 1, 0) : start].isalpha()
    for begin, stop in _after_cue(after, is_password, is_key, in_name, "phrase" in cue.lower()):
        offset = end + len(after[:begin].encode())
        yield offset, offset + len(after[begin:stop].encode()), after[begin:stop]
    if is_password:
        before = data[max(start - _BEFORE, 0) : start].decode("utf-8", "ignore")
        if found := re.search(rf"(?<!\S)({_VALUE}) (?:is|as) (?:\w++ ){{1,3}}\Z", before):
            offset = start - len(before[found.start() :].encode())
            if _is_odd(found[1].strip(_EDGES)):
                yield offset, offset + len(found[1].encode()), found[1]


def _after_cue(text: str, is_password: bool, is_key: bool, in_name: bool, is_phrase: bool) -> Iterator[tuple[int, int]]:
    if found := _ASSIGNED.match(text):
        value = found["value"]
        is_setting = found["sign"] != ":" or in_name or bool(found["name"][1:]) or not found["gap"]
        stands_alone = text[found.end() : found.end() + 1] in ("", "\n", "\r") or value[-1] in ".,;\"'`”’"
        is_sure = (is_password or is_key or in_name) and (is_setting or stands_alone)
        if _is_odd(value.strip(_EDGES), 6 if is_password else 8) or (is_sure and not _is_harmless(value)):
            yield found.span("value")
            return
    tokens = list(_TOKEN.finditer(text, 0, len(text)))[: 40 if is_password or is_key else 1]
    previous = ":"
    for number, token in enumerate(tokens):
        if token.start() > _AFTER:
            break
        value, linked = token[0].strip(_EDGES), previous in _LINKS or previous.endswith(":")
        if previous not in _PLACES and _is_odd(value, 6 if linked and is_password else 8):
            yield token.span()
        elif is_password and linked and number and token.start() < _BEFORE:
            if quoted := re.compile(_QUOTED).match(text, token.start()):
                yield quoted.span()
            elif previous in ("is", "was", "ist", "lautet", "est", ":") and number <= 1 + _names_owner(tokens):
                words = r"[^\W\d_][\w-]*+" + (r"(?: \w++){0,11}" if is_phrase else "")
                stated = re.compile(rf"{words}(?=[.,;!]|[ \t\r]*+(?:\n|\Z)| and )").match(text, token.start())
                if stated and not _is_harmless(stated[0].split()[0] if len(stated[0].split()) < 3 else "_"):
                    yield stated.span()
        previous = token[0].lower()


def _names_owner(tokens: list[re.Match[str]]) -> int:
    """How many words may stand between "password" and "is": "for the guest network"."""
    return 4 * (tokens[0][0] in ("for", "to", "of", "für"))


def _is_harmless(value: str) -> bool:
    value = value.strip(_EDGES)
    return bool(_STATE.fullmatch(value) or (_STANDARD.fullmatch(value[:100]) and not value[:1].isdigit()))


# This one runs before HTML is parsed, which would leave the value with nothing to announce it.
ELEMENTS = Rule(r"(?i)(?:passw(?:or)?d|secret|token|api_?key)>", lambda text: _ELEMENT.sub(rf"<\1>{BLANK}", text))
