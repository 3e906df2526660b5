"""What site generators and content systems put into a text: front matter, template tags, MDX and shortcodes."""

import re

from tagwright.tagging.text.cleaning.rule import BLANK, Rule

_FRONT_MATTER = re.compile(
    r"\ufeff?\s*+(?P<fence>---|\+\+\+)[ \t\r]*+\n(?=(?:#.*+\n|\s)*+[\w-]++[ \t]*+[:=])"
    r"(?P<fields>(?:(?!(?P=fence)|\.\.\.).*+\n)++)(?:(?P=fence)|\.\.\.)[ \t\r]*+(?:\n|\Z)"
)
# The fields that say what a page is about, with the indented lines or list items under them.
_TELLING_FIELD = re.compile(
    r"^(title|subtitle|description|summary|excerpt|abstract|tags|keywords)[ \t]*+[:=][ \t]*+(?:[>|][+-]?)?"
    r"(.*+(?:\n[ \t-].*+)*+)",
    re.IGNORECASE | re.MULTILINE,
)
_LIQUID_COMMENT = re.compile(r"\{%-?\s*+comment\s*+-?%\}(?:[^{]++|\{(?!%-?\s*+(?:end)?comment))*+")
_CODE_TAG = re.compile(r"\{(?:%-?|\{[<%])\s*+(?:end|/)?(?:highlight|codeblock)\b[^{}]*+\}\}?")
# Liquid, Jinja and Hugo, and the templates of a wiki.
_TEMPLATE_TAG = re.compile(r"\{(?:%(?:[^{}]|\{\{[^{}]*+\}\})*+(?<=%)|\{(?:[^{}]|\{\{?[^{}]*+\}\}?)*+\}|/\*[^{}]*+)\}")
_KRAMDOWN = re.compile(r"\{(?::[^{}\n]*+| ?[#.][a-zA-Z][\w-]*+(?: [^{}\n;:]*+)?)\}")
_MDX_STATEMENT = re.compile(
    r"""^(?:import\s(?:[\w*, ]|\{[^{}]{0,2000}+\}){0,200}+['"][^'"\n]++['"];?[ \t\r]*+$"""
    r"|export (?:const \w++ =|default [\w({]++(?! [a-z])|function \w++\().*+(?:\n[ \t})\]].*+)*+)",
    re.MULTILINE,
)
_ADMONITION = re.compile(r"^[ \t]*+(?::{3,}+ ?\{?[\w-]*+\}?|!!! [a-z]++|> ?\[![A-Za-z]++\])", re.MULTILINE)
_SHORTCODE = re.compile(
    r"""\[(?P<end>/?)(?P<name>[a-zA-Z][\w-]*+)(?P<rest>(?:[ =](?:[^\[\]"]|"[^"\n\[]*+"|")*+)?/?)\](?!\()"""
)
_END_CODE = re.compile(r"\[/([\w-]++)\]")
_SETTING = re.compile(r" (?:[\w-]++ )?[\w-]++=\S")
_WORDPRESS = frozenset(["gallery", "playlist", "embed", "toc"])
_WITHIN_A_LINE = frozenset(["b", "i", "u", "s", "url", "color", "size", "font"])


def _without_front_matter(text: str) -> str:
    if not (found := _FRONT_MATTER.match(text)):
        return text
    fields = sorted(_TELLING_FIELD.findall(found["fields"]), key=lambda field: field[0].lower() != "title")
    return "\n\n".join([*(value.strip(" \r\n\"'") for _, value in fields), text[found.end() :]])


def _without_template_tags(text: str) -> str:
    return _TEMPLATE_TAG.sub(BLANK, _CODE_TAG.sub("\n```\n", _LIQUID_COMMENT.sub("", text)))


def _without_shortcodes(text: str) -> str:
    """WordPress's and BBCode's. Brackets also hold remarks, so a name must have settings, an end or an underscore."""
    closed = {name.lower() for name in _END_CODE.findall(text)}

    def replaced(found: re.Match[str]) -> str:
        name, rest = found["name"].lower(), found["rest"]
        is_plain_code = rest in ("", "/", " /") and (name in _WORDPRESS or ("_" in name and found["name"].islower()))
        if name in closed or is_plain_code or _SETTING.match(rest):
            return "" if name in _WITHIN_A_LINE else "\n\n"
        return found[0]

    return _SHORTCODE.sub(replaced, text)


RULES = (
    Rule(r"\n\x{feff}?(?:---|\+\+\+)[ \t\r]*\n", _without_front_matter),
    Rule(r"\{[%{]|\{/\*", _without_template_tags),
    Rule(r"\{(?::| ?[#.][a-zA-Z])", lambda text: _KRAMDOWN.sub("", text)),
    Rule(r"\n(?:import |export [cdf])", lambda text: _MDX_STATEMENT.sub("", text)),
    Rule(r":::|!!! [a-z]|\[![A-Za-z]", lambda text: _ADMONITION.sub("\n", text)),
    Rule(r"\[(?:/|[a-zA-Z][\w-]*[_ ]|gallery|playlist|embed|toc)", _without_shortcodes),
)
