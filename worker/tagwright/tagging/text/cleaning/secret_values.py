"""Passwords, keys and tokens, cut out of a text so that no method can make a tag of them.

A secret is known by its shape (see `random_strings`), or by a cue: a word that announces it.
"""

import re
from collections.abc import Iterator
from itertools import islice

import re2

from tagwright.tagging.text.cleaning import random_strings
from tagwright.tagging.text.cleaning.rule import BLANK, Rule, spliced, word_set

# After these cues, a secret is looked for in all of the next words.
_PASSWORD = (
    "pass[ _-]?(?:word|phrase|code)|passw(?:or)?[dt]|kennwort|mots? de passe|contraseña|palavra-passe|wachtwoord|"
    "lösenord|adgangskode|passord|salasana|hasło|heslo|şifre|jelszó|mật khẩu|kata sandi|парол[ьяе]|密码|密碼|口令|"
    r"パスワード|비밀번호|credentials?|\b(?:senha|pwd|psk)\b|_pwd?\b|_pass\b"
)
_KEY = (
    "(?:api|access|secret|private|licen[cs]e|auth|account|recovery|wi-?fi|wpa2?)[ _-]?(?:key|token)|密钥|令牌|验证码|"
    "(?:access|recovery|wi-?fi|one-time|verification|security|reset|activation|login|backup) code"
)
# These are everyday words too, so they announce only an odd value right after them, or the value of a setting.
_WEAK = r"secret|token|key|\bpass|\bpw|\bpin|\blog ?in(?: with)?|\bclave|\bsession_?id|\bbearer|: basic|identified by"
_ODD_NEXT = r""" (?:is |was )?["'`]?[!-~]*[a-z][0-9!@#$%]"""
_IN_COMMAND = r" (?:-u|--user) | -p|://"
_CUES = re2.compile(rf"(?i:({_PASSWORD})|({_KEY})|({_WEAK}))|{_IN_COMMAND}".encode())
SIGN = (
    rf"""(?i:{_PASSWORD}|{_KEY}|(?:{_WEAK})(?:_\w*)?s?(?:["']?[ \t]*[:=]|{_ODD_NEXT}))"""
    r"| (?:-u|--user) | -p\S|://[\w.-]*:[^\s/]+@"
)

# Chinese, Japanese and Korean put no space around a value.
_IN_VALUE = r"[^\s\u3000-\u9fff\uac00-\ud7a3]"
_TOKEN = re.compile(rf"{_IN_VALUE}++|\S")
_QUOTED = re.compile(r"""(?:"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\n]{1,200}+`|[“‘„«][^\n“”’»]{1,200}+[“”’»])""")
_ASSIGNED = re.compile(
    r"""(?P<name>\w*+["']?)[ \t]*+(?P<sign>=>|:=|[=:])(?P<gap>[ \t]*+)"""
    rf"(?P<value>{_QUOTED.pattern}|(?:(?!;\w++=){_IN_VALUE})++)"
)
_NEXT = re.compile(rf" (?:is |was )?({_IN_VALUE}++)")
_IN_COMMANDS = {
    " -u ": re.compile(r"[^\s:]++:(\S++)"),
    " --user ": re.compile(r"[^\s:]++:(\S++)"),
    " -p": re.compile(r"(\S++)"),
    "://": re.compile(r"[\w.-]*+:([^\s/]+)@"),
}
_NAMED_AFTER = re.compile(rf"(?<!\S)({_IN_VALUE}++) (?:is|as) (?:\w++ ){{1,3}}\Z")
_WORD_STATED, _PHRASE_STATED = (
    re.compile(rf"[^\W\d_][\w-]*+(?: \w++){{0,{more}}}(?=[.,;!]|[ \t\r]*+(?:\n|\Z)| and )") for more in (0, 11)
)
_STATES = word_set("is was ist lautet est :")
_LINKS = _STATES | word_set("to be now as = - es é è är er on jest je это 是 为 為 成 は 는 은")
# "Cannot reset the password in Office365" names a product.
_BEFORE_NAMES = word_set(
    "in on for of via at under since into by the a an support supports manager für im pour sur dans para en"
)
# What is said about a password, as opposed to the password.
_REMARK = re.compile(
    r"\w+(?:ed|ing|ble|ly)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|empty|blank|null|none|true|false|"
    r"set|reset|lost|stolen|forgotten|unknown|long|short|safe|fine|ok|good|bad|same|different|optional|mandatory|"
    r"the|an?|not|no|too|in|it|that|this|what|how|why|you|your|my|our|to|and|for|with|of",
    re.IGNORECASE,
)
_STANDARD = re.compile(
    r"(?:(?:hmac|sha|md|aes|rsa|des|pbkdf|argon|blake|ripemd|crc|utf|base|oauth|saml|fido|ipv|tls|ssl|ssh|wpa|ntlm|"
    r"pkcs|ed|curve|chacha|hs|rs|es|x|v|iso|rfc|cve|cwe|fips|nist|log4j|windows|win|python|core)"
    r"(?:[-_.#v]?\d++[a-z]{0,2})*+[-_/]?)++|\d++(?:-[a-z]++|[a-z]{1,5}|password)|[\d.,:/-]++",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"://|\w@[\w-]++\.\w")
_ODD = re.compile(r"\d|\w[!@#$%^&*+~]|[!@#$%^&*+~]\w")
_EDGES = "\"'`“”‘’„«»()[]{}<>.,;:?"
# How far from a cue a secret is looked for, in characters.
_NEAR, _FAR = 40, 100
# The fewest characters of an odd value that a cue points at, and of one that only stands near it.
_POINTED_AT, _NEARBY = 6, 8
_ELEMENT = re.compile(r"<([\w:-]{0,40}?(?:password|passwd|secret|token|api_?key))>[^<]{1,500}+(?=</)", re.IGNORECASE)

Span = tuple[int, int]


def without_secrets(title: str, body: str, has_cue: bool) -> tuple[str, str]:
    """Each secret is cut out wherever it stands, also where nothing announces it. `has_cue`: SIGN was found."""
    # A title can announce what the body begins with, so they are read as one, with NUL between them.
    data = f"{title.replace(chr(0), ' ')}\n\0\n{body}".encode("utf-8", "replace")
    announced = list(_announced(data)) if has_cue else []
    if not (spans := sorted([*random_strings.random_spans(data), *announced])):
        return title, body
    text = spliced(data, spans, BLANK.encode()).decode("utf-8", "replace")
    values = (data[start:end].decode("utf-8", "replace").strip(_EDGES + "!") for start, end in announced)
    if odd := {value for value in values if _is_odd(value, _POINTED_AT) and value in text}:
        text = _TOKEN.sub(lambda token: BLANK if _holds(token[0], odd) else token[0], text)
    title, _, body = text.partition("\0")
    return title.removesuffix("\n"), body.removeprefix("\n")


def _holds(token: str, values: set[str]) -> bool:
    return not token.isalpha() and not values.isdisjoint([token.strip(_EDGES + "!"), *re.split(r"\W", token)])


def _announced(data: bytes) -> Iterator[Span]:
    """Where the secrets that have a cue stand, in a text that is encoded as UTF-8."""
    for found in _CUES.finditer(data):
        start, end = found.span()
        cue, kind = data[start:end].decode(), found.lastindex
        is_password, is_key, is_weak = kind == 1, kind == 2, kind == 3
        before = data[max(start - _FAR, 0) : start].decode("utf-8", "ignore")
        after = data[end : end + 4 * _FAR].decode("utf-8", "ignore").replace("\0", " ")
        # As in DB_KEY and dbKey, but not in "monkey" or "keyword".
        in_name = cue[0] == "_" or before[-1:] == "_" or (before[-1:].islower() and cue[0].isupper())
        if is_weak and re.match("s?[a-rt-z]", after):
            continue
        if is_weak and not in_name and before[-1:].isalpha() and cue.lower() == "key":
            continue
        if not (is_password or is_key or is_weak):
            spans = _in_command(cue, before, after)
        elif assigned := _assigned(after, not is_weak, in_name):
            spans = [assigned]
        elif is_weak:
            spans = [value.span(1)] if (value := _NEXT.match(after)) and _is_odd(value[1], _NEARBY) else []
        else:
            spans = list(_in_prose(after, is_password, "phrase" in cue.lower()))
        for begin, stop in spans:
            yield end + len(after[:begin].encode()), end + len(after[:stop].encode())
        if is_password and (value := _NAMED_AFTER.search(before)) and _is_odd(value[1], _POINTED_AT):
            yield start - len(before[value.start() :].encode()), start - len(before[value.end(1) :].encode())


def _in_command(cue: str, before: str, after: str) -> list[Span]:
    """`curl -u ann:secret`, `mysql -psecret`, and the password in an address."""
    if cue == " -p" and not re.search(r"(?:mysql|mariadb|sshpass|login)[^\n]*+\Z", before):
        return []
    return [value.span(1)] if (value := _IN_COMMANDS[cue].match(after)) else []


def _assigned(after: str, is_strong: bool, in_name: bool) -> Span | None:
    """The value in `DB_PASSWORD=secret` or `Password: secret`, but not in "Password: how to choose one"."""
    if not (found := _ASSIGNED.match(after)):
        return None
    value = found["value"]
    is_setting = found["sign"] != ":" or in_name or bool(found["name"][1:]) or not found["gap"]
    stands_alone = after[found.end() : found.end() + 1] in ("", "\n", "\r") or value[-1] in ".,;\"'`”’"
    is_sure = (is_strong or in_name) and (is_setting or stands_alone) and not _is_harmless(value)
    return found.span("value") if is_sure or _is_odd(value, _POINTED_AT if is_strong else _NEARBY) else None


def _in_prose(after: str, is_password: bool, is_phrase: bool) -> Iterator[Span]:
    """Any odd value among the next words, and a quotation or plain word that is stated to be the password."""
    tokens = [token for token in islice(_TOKEN.finditer(after), _NEAR) if token.start() <= _FAR]
    # "The password for the guest network is …"
    most_between = 5 if tokens and tokens[0][0] in ("for", "to", "of", "für") else 1
    previous = ":"
    for number, token in enumerate(tokens):
        linked = previous in _LINKS or previous.endswith(":")
        if previous not in _BEFORE_NAMES and _is_odd(token[0], _POINTED_AT if linked else _NEARBY):
            yield token.span()
        elif is_password and linked and number and token.start() < _NEAR:
            if quoted := _QUOTED.match(after, token.start()):
                yield quoted.span()
            elif previous in _STATES and number <= most_between:
                stated = (_PHRASE_STATED if is_phrase else _WORD_STATED).match(after, token.start())
                if stated and (stated[0].count(" ") > 1 or not _is_harmless(token[0])):
                    yield stated.span()
        previous = token[0].lower()


def _is_odd(value: str, shortest: int) -> bool:
    """Whether it looks like a password, and not like a word, a number or the name of a standard."""
    value = value.strip(_EDGES)
    if len(value) < shortest or not _ODD.search(value.rstrip("!")) or _ADDRESS.search(value):
        return False
    return not _STANDARD.fullmatch(value[:_FAR])


def _is_harmless(value: str) -> bool:
    value = value.strip(_EDGES)
    return bool(_REMARK.fullmatch(value) or (_STANDARD.fullmatch(value[:_FAR]) and not value[:1].isdigit()))


# This one runs before HTML is parsed, which would leave the value with nothing to announce it.
ELEMENTS = Rule(r"(?i)(?:passw(?:or)?d|secret|token|api_?key)>", lambda text: _ELEMENT.sub(rf"<\1>{BLANK}", text))
