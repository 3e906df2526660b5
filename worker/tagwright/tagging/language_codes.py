"""A language's ISO 639-1 code, from any usual way of naming it."""

import re
from functools import cache, lru_cache

from tagwright.tagging.text.languages.profiles import PROFILES

# Languages that are read by the rules of a close relative, and names that Unicode's data lacks.
_READ_AS = {
    **{"nb": "no", "nn": "no", "sr": "hr", "bs": "hr", "sh": "hr", "fil": "tl", "yue": "zh", "cn": "zh"},
    **{"farsi": "fa", "bengali": "bn", "slovene": "sl", "mandarin": "zh", "bahasa indonesia": "id", "bokmål": "no"},
}
_OWN = {name.lower(): profile.code for profile in PROFILES[1:] for name in (profile.code, profile.name)}


@lru_cache(maxsize=1024)
def language_code(value: str) -> str | None:
    """The code for `pl`, `PL`, `pl-PL`, `pl_PL.UTF-8`, `pol`, `Polish` or `polski`, and None for what names none."""
    whole = " ".join(value.lower().split())
    for name in dict.fromkeys([whole, re.split(r"[-_.@,;(]", whole)[0].strip()]):
        if code := _READ_AS.get(name) or _OWN.get(name) or _named().get(name):
            return _READ_AS.get(code, code)
    return _own_names().get(whole)


def is_language_tag(key: str) -> bool:
    """Whether a key such as `de`, `pt_BR`, `zh-Hans` or `german` names a language and nothing else."""
    return bool(re.fullmatch(r"[^\W\d_]+(?:[-_](?:[A-Za-z]{2}|Han[st]|han[st]|Latn|Cyrl|\d{3})){0,2}", key)) and bool(
        language_code(key)
    )


@cache
def _named() -> dict[str, str]:
    """Codes and English names, from Unicode's CLDR."""
    from babel import Locale
    from babel.core import get_global

    english = {str(code): str(name) for code, name in Locale("en").languages.items()}
    named = {code: code for code in english}
    named |= {alias.lower(): code for alias, code in get_global("language_aliases").items() if alias not in named}
    named |= {name.lower(): code for code, name in english.items()}
    primary = {name: code.partition("_")[0] for name, code in named.items()}
    return {name: code for name, code in primary.items() if len(code) == 2 or code in _READ_AS}


@cache
def _own_names() -> dict[str, str]:
    """What the speakers of our languages call them."""
    from babel import Locale

    names = {code: Locale.parse("fil" if code == "tl" else code).language_name for code in set(_OWN.values())}
    return {name.lower(): code for code, name in names.items() if name}
