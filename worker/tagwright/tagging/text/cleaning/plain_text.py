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

# In the order in which they run. Lines are joined while they still have the widths that the page gave them.
_RULES = (
    secret_values.ELEMENTS,
    *templates.RULES,
    *restructured.RULES,
    HTML,
    *markup.RULES,
    random_strings.BASE64,
    *pages.RULES,
    WRAPPED,
)
_LATER = (
    BROKEN_WORD,
    unicode_form.WIDE_LETTERS,
    UNSPACED_SCRIPTS.sign,
    secret_values.SIGN,
    random_strings.SIGN,
    unicode_form.UNUSUAL,
)
_SIGNS = Signs([*(rule.sign for rule in _RULES), *_LATER])
_BROKEN_WORD, _WIDE_LETTERS, _UNSPACED, _CUE, _RANDOM, _UNUSUAL = range(len(_RULES), len(_RULES) + len(_LATER))


def plain_parts(title: str, body: str, language: str | None = None) -> tuple[str, str]:
    """A document's title and body, cleaned. A secret that shows in either is cut out of both."""
    # The body starts a line, and NUL shows that the title's end is no line break.
    both = f"{title}\0\n{body}"
    found = _SIGNS.found(both)
    if not found:
        return (title, body) if both.isascii() else (unicode_form.narrowed(title), unicode_form.narrowed(body))
    if found == [_UNUSUAL]:
        return unicode_form.normal(title), unicode_form.normal(body)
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
    if not found:
        return unicode_form.normal(text), found
    waiting = sorted(found, reverse=True)
    while waiting and (number := waiting.pop()) < len(_RULES):
        if text != (text := _RULES[number].apply(text)) and _RULES[number].uncovers:
            found = _SIGNS.found(text)
            waiting = sorted((later for later in found if later > number), reverse=True)
    # Ligatures and soft hyphens show where a word was broken, and Unicode's normal form has neither.
    if _BROKEN_WORD in found:
        text = mended(text, language)
    text = unicode_form.normal(text)
    found = _SIGNS.found(text) if _WIDE_LETTERS in found else found
    return UNSPACED_SCRIPTS.apply(text) if _UNSPACED in found else text, found
