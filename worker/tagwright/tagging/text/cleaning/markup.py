"""HTML and Markdown read as the text that a reader sees, in one Unicode form."""

import html
import re
import unicodedata

_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|"
    "footer|form|h[1-6]|head|header|hr|html|label|legend|li|main|nav|ol|option|p|section|select|summary|table|tbody|"
    "td|textarea|tfoot|th|thead|title|tr|ul"
)
_INLINE = (
    "a|abbr|b|big|cite|code|del|em|font|i|img|input|ins|kbd|link|mark|meta|q|s|script|small|source|span|strike|strong|"
    "style|sub|sup|svg|time|tt|u|var|video|wbr"
)
# Angle brackets also hold mail addresses, tickers and generics, so only a known element or an end tag shows HTML.
_IS_HTML = re.compile(
    rf"<(?:(?:{_BLOCKS}|{_INLINE}|pre)(?:\s*/?>|\s+[\w:-]+\s*=)|/[a-z][\w:-]*>|!--|!doctype|\?xml)", re.IGNORECASE
)
# An element left open hides the rest of the text, as in a browser. That also keeps the search linear.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|noscript|template|svg|nav|footer)(?=[\s>])(?![^<>]*/>).*?(?:</\1\s*>|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTES = r"""(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+>"""
_PREFORMATTED = re.compile(rf"</?pre\b{_ATTRIBUTES}", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?=[\s/>]){_ATTRIBUTES}", re.IGNORECASE)
_TAG = re.compile(rf"<!\[CDATA\[|\]\]>|<[/!?]?[a-zA-Z][\w:-]*+(?=[\s/>]){_ATTRIBUTES}")
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
# Escaped twice, or spaced out by a tokeniser.
_BROKEN_ENTITY = re.compile(r"& ?(?:amp ?; ?(?=\w{2,4} ?;|#))?(amp|lt|gt|quot|apos|nbsp|[nm]dash|# ?\d{2,5}) ?;")
# After a word, the brackets are those of a generic or a formula. In capitals, they hold a ticker.
_ANGLE_BLANK = re.compile(r"<(?<!\w<)[a-z][a-z_-]{1,30}+>")
# BibTeX keeps capitals in braces, "{Bayesian}", so a blank in single ones starts with a small letter.
_CURLY_BLANK = re.compile(r"\{(?:\{[^{}\n]{1,80}+\}\}|%[^{}\n]{1,200}+(?<=%)\}|(?<![\w}^]\{)[a-z_][\w.]{1,30}+\})")
_BBCODE = re.compile(
    r"\[img\][^\[\s]*+|\[/?(?:[bius]|url|img|quote|code|color|size|font|list|center|spoiler)(?:=[^\[\]\n]*+)?\]",
    re.IGNORECASE,
)
_TEX_COMMAND = re.compile(r"\\(?:(?:begin|end|cite[pt]?|ref|eqref|label)\{[^{}\n]*+\}|[a-z]{2,20}+(?=\{))")
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]*+\))*+(?: \"[^\"\n]*+\")?\)")
_EMPHASIS = re.compile(r"\*(?<![\w*]\*)(\*?+)(?=\w)([^*\n]{1,200}+)(?<=\S)\*\1(?![\w*])")
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]{0,40}+[A-Za-z]")
_RIGHTS = re.compile(r"(?:(?:Copyright|©)[^\n]{0,80}?)?[Aa]ll [Rr]ights [Rr]eserved")
# NFKC would glue "TM" to a name, and would leave invisible characters inside words.
_INVISIBLE = "\u00ad\u200d\u2060\ufeff™℠"
# A text that is in NFKC already passes through it far sooner, and most Chinese is, but for these.
_WIDE_MARKS = [(mark, unicodedata.normalize("NFKC", mark)) for mark in "，：；（）！？"]
# Normalising a run of accents takes time that grows with its square.
_HARMLESS_PILE = 1000
_ACCENT_PILE = re.compile(r"([^\w\s\x00-\u02ff]{32})[^\w\s\x00-\u02ff]+")


def without_markup(text: str) -> str:
    """Preformatted HTML comes out between Markdown's code fences, so that later steps know both as code."""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if "<" in text and _IS_HTML.search(text):
        text = _PREFORMATTED.sub("\n```\n", _HIDDEN.sub("\n", text))
        text = _BLOCK_TAG.sub("\n\n", text)
        if "<" in text or "]" in text:
            text = _TAG.sub("", text)
    if "<" in text:
        text = _ANGLE_BLANK.sub("<>", text)
    if "{" in text:
        text = _TEX_COMMAND.sub("", _CURLY_BLANK.sub("{}", text))
    if "&" in text:
        text = _BROKEN_ENTITY.sub(lambda entity: f"&{entity[1].replace(' ', '')};", text)
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "]" in text:
        text = _LINK_TARGET.sub("]", text)
        if "[/" in text:
            text = _BBCODE.sub("", text)
    if "*" in text:
        text = _EMPHASIS.sub(r"\2", text)
    return text


def plain(text: str) -> str:
    text = without_markup(text)
    if "eserved" in text and ("ll rights reserved" in text or "ll Rights Reserved" in text):
        text = _RIGHTS.sub("", text)
    if "'" in text and " n't" in text:
        # As corpora write it: "ca n't".
        text = text.replace(" n't", "n't")
    if text.isascii():
        return text
    for character in _INVISIBLE:
        if character in text:
            text = text.replace(character, "")
    if len(text) > _HARMLESS_PILE and len(text) - len(text.encode("ascii", "ignore")) > _HARMLESS_PILE:
        text = _ACCENT_PILE.sub(r"\1", text)
    if "，" in text:
        for mark, narrow in _WIDE_MARKS:
            text = text.replace(mark, narrow)
    return unicodedata.normalize("NFKC", text)
