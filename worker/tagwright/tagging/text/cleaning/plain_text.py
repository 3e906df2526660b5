"""A stored text as the plain words that a reader sees. This is the one way into cleaning.

Most texts need few of the rules or none. One search finds the signs of them all, and only the rules found are run.
"""

from collections.abc import Sequence

from tagwright.tagging.text.cleaning import (
    markup,
    pages,
    random_strings,
    restructured,
    secret_values,
    templates,
    unicode_form,
)
from tagwright.tagging.text.cleaning.broken_words import BROKEN_WORD, mended
from tagwright.tagging.text.cleaning.html_text import HTML
from tagwright.tagging.text.cleaning.rule import Signs
from tagwright.tagging.text.cleaning.wrapped_lines import UNSPACED_SCRIPTS, WRAPPED

_MARKUP = (secret_values.ELEMENTS, *templates.RULES, *restructured.RULES, HTML, *markup.RULES)
_LAYOUT = (random_strings.BASE64, *pages.RULES, UNSPACED_SCRIPTS, WRAPPED)
_RULES = (*_MARKUP, *_LAYOUT)
_OTHER_SIGNS = (BROKEN_WORD, unicode_form.WIDE_LETTERS, secret_values.SIGN, random_strings.SIGN)
_SIGNS = Signs([*(rule.sign for rule in _RULES), *_OTHER_SIGNS])
_BROKEN_WORD, _WIDE_LETTERS, _CUE, _RANDOM = range(len(_RULES), len(_RULES) + len(_OTHER_SIGNS))


def plain_parts(title: str, body: str, language: str | None = None) -> tuple[str, str]:
    """A document's title and body, cleaned. A secret that shows in either is cut out of both."""
    # The body starts a line, and NUL shows that the title's end is no line break.
    both = f"{title}\0\n{body}"
    found = _SIGNS.found(both)
    if not found:
        return (title, body) if both.isascii() else (unicode_form.normal(title), unicode_form.normal(body))
    title, in_title = _cleaned(title, _SIGNS.found(title) if title else (), language)
    body, in_body = _cleaned(body, found, language)
    has_cue = _CUE in in_title or _CUE in in_body
    if has_cue or _RANDOM in in_title or _RANDOM in in_body:
        return secret_values.without_secrets(title, body, has_cue)
    return title, body


def plain(text: str) -> str:
    return plain_parts("", text)[1]


def _cleaned(text: str, found: Sequence[int], language: str | None) -> tuple[str, Sequence[int]]:
    """The text with all but its secrets dealt with, and the signs that it now shows."""
    for number, rule in enumerate(_MARKUP if found else ()):
        if number in found and text != (text := rule.apply(text)) and rule.uncovers:
            found = _SIGNS.found(text)
    # Ligatures and soft hyphens show where a word was broken, and Unicode's normal form has neither.
    if _BROKEN_WORD in found:
        text = mended(text, language)
    if not text.isascii():
        text = unicode_form.normal(text)
        found = _SIGNS.found(text) if _WIDE_LETTERS in found else found
    for number, rule in enumerate(_LAYOUT if found else (), len(_MARKUP)):
        if number in found:
            text = rule.apply(text)
    return text, found
