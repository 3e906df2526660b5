"""HTML as the text that a browser shows. An element that prose only mentions, or a name in angle brackets, stays."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from tagwright.tagging.text.cleaning.rule import Rule

_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|label|legend|li|main|menu|nav|ol|option|p|pre|section|select|"
    "summary|table|tbody|td|tfoot|th|thead|tr|ul"
)
# A parser opens each of these again in every later paragraph until it is closed, so they are taken out before it runs.
_FORMATTING = "a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_INLINE = "abbr|cite|col|del|img|input|ins|kbd|link|mark|meta|q|source|span|sub|sup|time|var|video|wbr"
# What stands in one of these is not shown, or not parsed. Left open, it would take the rest of the text with it.
_ENCLOSING = "script|style|noscript|template|svg|iframe|title|textarea"
ELEMENTS = f"{_BLOCKS}|{_FORMATTING}|{_INLINE}|{_ENCLOSING}"

_VALUE = r"""(?:"[^"]*+"|'[^']*+'|[^\s<>"'{][^\s<>]*+)"""
_FLAG = r"(?:hidden|open|controls|async|defer|itemscope|disabled|checked|selected|required|nowrap|\w++-[\w-]++)"
_NAME = r"[\w:@.#-]++"
# A parser compares each attribute of a tag with all the others, so their number is limited.
_ATTRIBUTES = (
    rf"(?:(?:\s++{_FLAG}(?!\s*=)){{0,9}}+(?:\s++{_NAME}\s*=\s*{_VALUE}(?:\s*+{_NAME}(?:\s*=\s*{_VALUE})?){{0,99}}+)?)"
)
_PLAIN_TAG = rf"(?:/?(?:{_BLOCKS}|{_FORMATTING}|{_INLINE}){_ATTRIBUTES}\s*+/?>|/(?:{_ENCLOSING})\s*>)"
# Also JSX, whose values stand in braces.
_ANY_ATTRIBUTES = r"""(?:[^<>"'{]++|"[^"<]*+"|'[^'<]*+'|\{(?:[^{}]|\{[^{}]*+\}){0,2000}+\}|["']){0,400}+"""
_OTHER_BRACKET = re.compile(
    rf"<(?!{_PLAIN_TAG})(?:(?P<end>/?)(?P<name>[a-z][\w:.-]*+)(?P<rest>(?=[\s/>]){_ANY_ATTRIBUTES})>"
    r"|(?P<comment>!--)|(?P<declaration>!\[CDATA\[|(?:!doctype|\?xml|!\[(?:end)?if)[^<>]*+>))?",
    re.IGNORECASE,
)
_IS_HTML = re.compile(
    rf"<(?:/[a-z][\w:.-]*+>|(?:{ELEMENTS})\s++[\w:-]++\s*=|(?:br|hr)\s*/?>|(?:p|li)>(?! [a-z])|!--|!doctype\s|\?xml\s"
    rf"|[a-z][\w.-]*+(?:\s{_ANY_ATTRIBUTES})?(?:/|(?<=/))>)",
    re.IGNORECASE,
)
_IS_PAGE = re.compile(r"\s*+<(?:!doctype\s|html|\?xml\s|head)", re.IGNORECASE)
_IS_ENCLOSING = re.compile(_ENCLOSING)
_END_TAG = re.compile(r"</([\w:.-]++)\s*>")
_IN_SENTENCE = re.compile(r"[,.;:?!)]\s|[ -][^\W\d]++[ ,.?!](?![={]|\w++ ?[=(])|\s*+(?:[^\W\d]++,? ){3}[^\W\d]")
_MARKDOWN_CODE = re.compile(r"`(?:``(?:[^`]|`(?!``))*+```|(?<![\w`]`)[^`\n]{1,200}+`(?!\w))")
_FORMATTING_TAG = re.compile(rf"</?(?:{_FORMATTING}){_ATTRIBUTES}\s*+/?>", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"<(?=/?(?:{_BLOCKS}|title)[\s/>])", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>")
_BETWEEN_BLOCKS = re.compile(r"\f\s*+")
_SPACES = re.compile(r"  ++")

_UNSEEN = {"hidden": "[hidden],[aria-hidden=true]", "</nav": "nav", "</footer": "footer"}
_FURNITURE = "sidebar breadcrumb breadcrumbs navbar nav menu toc footer navheader navfooter masthead site-header"
_AROUND_CONTENT = (
    "[role=navigation],[role=banner],[role=contentinfo],[role=search],body>header,body>aside,select,button,"
    "div#hd,div#ft,div#header," + ",".join(f"div.{name},div#{name},ul.{name}" for name in _FURNITURE.split())
)
# A parser's time grows with the square of the depth of its elements, so it is given this many tags at once.
_TAGS_AT_ONCE = 10_000
_PIECE = re.compile(rf"(?:[^<]*+<){{{_TAGS_AT_ONCE}}}[^<]*+|.+", re.DOTALL)
_LONGEST_TITLE = 2000
_SITE_NAME = re.compile(r" [—–|·»-] ((?:(?! [—–|·»-] ).){1,80})\Z")
# Marks the edges of preformatted text while a page is flattened.
_PREFORMATTED = "\x1e"
_CHANGED = ("`", "]]>", "\r", "\0", "\ufeff", _PREFORMATTED)


def shown_text(text: str) -> str:
    """A stored text for people to read: HTML is parsed, and any other text comes back as it is."""
    return _parsed(text, "\n\n") if "<" in text else text


def html_title(page: str) -> str:
    """A page's main heading, or else its title. Either can also be the name of its site."""
    title = next(_texts_of("title", page), "")
    headings = list(islice(_texts_of("h1", page), 2))
    site = _SITE_NAME.search(title)
    return headings[-1] if site and headings[:1] == [site[1]] else next(iter(headings), _SITE_NAME.sub("", title))


def _texts_of(name: str, page: str) -> Iterator[str]:
    for opening in islice(re.finditer(rf"<{name}[\s>]", page, re.IGNORECASE), 5):
        element = re.match(rf"(?is).*?</{name}>", page[opening.start() : opening.start() + _LONGEST_TITLE])
        if element and (text := " ".join(shown_text(f"<p{element[0][len(name) + 1 :]}").split()).rstrip("¶# ")):
            yield text


def _read(text: str) -> str:
    """Preformatted HTML comes out between Markdown's code fences, so that later steps know both as code."""
    fence = "\n```\n"
    # Feeds and content systems escape their HTML, and some do it twice.
    for _ in range(2):
        if "lt;/" in text or "lt;br" in text:
            if _IS_PAGE.match(text):
                break
            text = parsed if (parsed := _parsed(text, fence)) is not text else html.unescape(text)
    return _parsed(text, fence)


def _parsed(text: str, fence: str) -> str:
    # Forms and forums often add only line breaks, and a parser would take longer over those than tagging does.
    lines, breaks = _BREAK.subn("\f", text)
    if breaks and "<" not in lines and not text.lstrip().startswith("<") and not _needs_parser(lines):
        return _BETWEEN_BLOCKS.sub("\n\n", f"\f{lines}")
    return _by_parser(text, fence)


def _needs_parser(text: str) -> bool:
    """Whether it holds an entity, code, or a character that a parser changes."""
    return text.count("&") > text.count("& ") or any(map(text.__contains__, _CHANGED))


def _by_parser(text: str, fence: str) -> str:
    is_page = bool(_IS_PAGE.match(text))
    source = text if is_page or "`" not in text else _MARKDOWN_CODE.sub(lambda code: html.escape(code[0], False), text)
    if not _IS_HTML.search(source):
        return text
    # A form feed is space to the parser, and marks the edges of blocks for us.
    source = _BLOCK_TAG.sub("\f<", _FORMATTING_TAG.sub("", _Brackets(source).sorted_out()))
    lowered = source.lower()
    # A menu that is never closed would hold all the content after it.
    unseen = ",".join([selector for sign, selector in _UNSEEN.items() if sign in lowered] + [_AROUND_CONTENT] * is_page)
    flat = "".join([_flattened(piece, unseen, is_page) for piece in _PIECE.findall(source)])
    # Where tags only stand here and there in Markdown or mail, the ends of lines mean what they do there.
    only_html = is_page or (text.lstrip().startswith("<") and text.rstrip().endswith(">") and "\n#" not in text)
    return fence.join(_laid_out(flat, only_html))


def _flattened(source: str, unseen: str, is_page: bool) -> str:
    data = source.replace(_PREFORMATTED, " ").encode("utf-8", "replace")
    tree, lowered = LexborHTMLParser(data), data.lower()
    # On a short text each selector costs as much as parsing, so none is run that could find nothing.
    for node in reversed(tree.css(unseen) if unseen else ()):
        if node.tag not in ("html", "body"):
            node.decompose()
    for node in tree.css("pre:not(pre pre)") if b"<pre" in lowered else ():
        node.insert_before(_PREFORMATTED)
        node.insert_after(_PREFORMATTED)
    main = tree.css_first("main,[role=main]") if is_page else None
    content = main if main is not None and main.text().strip() else tree.body
    if content is None:
        return ""
    # A page's title says its heading again, with the name of its site.
    title = None if b"<title" not in lowered or content.css_first("h1") else tree.css_first("head title")
    heading = title.text().strip() if title else ""
    return f"{_SITE_NAME.sub('', heading) if '<html' in source[:1000].lower() else heading}\f{content.text()}"


def _laid_out(flat: str, only_html: bool) -> Iterator[str]:
    """Running text and preformatted text, in turn."""
    for number, part in enumerate(flat.split(_PREFORMATTED)):
        if number % 2:
            yield part.replace("\f", "\n").strip("\n")
        else:
            running = _SPACES.sub(" ", part.replace("\n", " ").replace("\t", " ")) if only_html else part
            yield _BETWEEN_BLOCKS.sub("\n\n", running)


class _Brackets:
    """Decides for each `<` that opens no ordinary HTML tag whether it is markup or part of the text."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def last_end(self) -> dict[str, int]:
        """Where each element is closed for the last time."""
        return {end[1].lower(): end.start() for end in _END_TAG.finditer(self.source)}

    @cached_property
    def last_comment_end(self) -> int:
        return self.source.rfind("-->")

    def sorted_out(self) -> str:
        parts: list[str] = []
        at = 0
        while found := _OTHER_BRACKET.search(self.source, at):
            replacement, end = self._replaced(found)
            parts += self.source[at : found.start()], replacement
            at = end
        return "".join([*parts, self.source[at:]]).replace("]]>", "")

    def _replaced(self, found: re.Match[str]) -> tuple[str, int]:
        """What the parser is given in its place, and where that ends in the source."""
        start, end = found.span()
        as_text = "&lt;", start + 1
        if found["comment"]:
            return ("", self.source.find("-->", start) + 3) if self.last_comment_end > start else as_text
        if not found["name"]:
            return ("", end) if found["declaration"] else as_text
        name, rest = found["name"].lower(), found["rest"]
        closed, empty = self.last_end.get(name, -1) > start, rest.endswith("/")
        if _IS_ENCLOSING.fullmatch(name) and not found["end"] and not empty:
            after_word = self.source[start - 2 : start - 1].isalpha() and self.source[start - 1] == " "
            if (after_word or not closed) and _IN_SENTENCE.match(self.source, end):
                return as_text
            if name in ("title", "textarea"):
                return (f"<{name}>" if closed else ""), end
            if closed and (closing := re.compile(f"</{name}", re.IGNORECASE).search(self.source, end)):
                return " ", closing.start()
            # An open script is the end of a page that was cut short.
            return "", len(self.source) if name in ("script", "style") else end
        if found["end"] or empty or "=" in rest or closed:
            # XML puts no space between its fields.
            return "\f" * (self.source[start - 1 : start] == ">" and not found["end"]), end
        return as_text


HTML = Rule(r"<[/!?]|/>|(?i:<(?:[bh]r|p|li)\b)|<[a-zA-Z][a-zA-Z1-6]*\s+[\w:-]+\s*=|lt;/|lt;br", _read, uncovers=True)
