"""Small marks that are not words: those of Markdown, TeX and terminals, entities, blanks and rights notices."""

import html
import re

from tagwright.tagging.text.cleaning.html_text import ELEMENTS
from tagwright.tagging.text.cleaning.rule import BLANK, Rule

_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
# Escaped twice, or spaced out by a tokeniser.
_BROKEN_ENTITY = re.compile(r"& ?(?:amp ?; ?(?=\w{2,4} ?;|#))?(amp|lt|gt|quot|apos|nbsp|[nm]dash|# ?\d{2,5}) ?;")
_OTHER_ENTITY = r"&(?:[^a\W]|a[^m\W]|am[^p\W])\w*;|&amp;(?:[^ ]|$| #| \w+ ?;)|& ?#|&(?: \w+ ?| ?\w+ );"
# After a word, the brackets are those of a generic or a formula. In capitals, they hold a ticker.
_ANGLE_BLANK = re.compile(rf"<(?<!\w<)(?!(?:{ELEMENTS})>)[a-z][a-z_-]{{1,30}}+>")
# BibTeX keeps capitals in braces, "{Bayesian}", so a blank starts with a small letter.
_CURLY_BLANK = re.compile(r"\{(?<![\w}^]\{)[a-z_][\w.]{1,30}+\}")
_TEX_COMMAND = re.compile(r"\\(?:(?:begin|end|cite[pt]?|ref|eqref|label)\{[^{}\n]*+\}|[a-z]{2,20}+(?=\{))")
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]*+\))*+(?: \"[^\"\n]*+\")?\)")
_EMPHASIS = re.compile(r"\*(?<![\w*]\*)(\*?+)(?=\w)([^*\n]{1,200}+)(?<=\S)\*\1(?![\w*])")
# Colours, and the letters that a manual page strikes twice to make them bold.
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]{0,40}+[A-Za-z]|.\x08")
_RIGHTS = re.compile(r"(?:(?:Copyright|©)[^\n]{0,80}?)?[Aa]ll [Rr]ights [Rr]eserved")


def _without_entities(text: str) -> str:
    text = _BROKEN_ENTITY.sub(lambda entity: f"&{entity[1].replace(' ', '')};", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


RULES = (
    Rule(r"[\x1b\x08]", lambda text: _TERMINAL_CODE.sub("", text), uncovers=True),
    Rule(r"<[a-z][a-z_-]+>", lambda text: _ANGLE_BLANK.sub(BLANK, text)),
    Rule(r"\{[a-z_]", lambda text: _CURLY_BLANK.sub(BLANK, text)),
    Rule(r"[a-z]\{", lambda text: _TEX_COMMAND.sub("", text)),
    Rule(_OTHER_ENTITY, _without_entities, uncovers=True),
    # By far the commonest entity, and it hides nothing.
    Rule("&amp; ", lambda text: text.replace("&amp; ", "& ")),
    Rule(r"\]\(", lambda text: _LINK_TARGET.sub("]", text)),
    Rule(r"[^\s*]\*", lambda text: _EMPHASIS.sub(r"\2", text)),
    Rule("ll [Rr]ights [Rr]eserved", lambda text: _RIGHTS.sub("", text)),
    # As corpora write it: "ca n't".
    Rule(" n't", lambda text: text.replace(" n't", "n't")),
)
