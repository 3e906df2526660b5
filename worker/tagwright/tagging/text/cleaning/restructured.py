"""reStructuredText as the text that Sphinx would show, with its code between Markdown's fences."""

import re
from collections.abc import Iterator

from tagwright.tagging.text.cleaning.rule import Rule, word_set

_ROLE = re.compile(r":(?<![\w:]:)(?P<role>[\w+.-]{1,30}+(?::[\w+.-]{1,30}+)?):`(?P<text>[^`]{1,500}+)`")
_DIRECTIVE = re.compile(r"\.\.(?: ++(?:\|[^|]++\| ++)?(?P<name>[\w-]++(?::[\w-]++)?)::(?P<rest>.*+)| .*+|$)")
_FIELD = re.compile(r":(?P<name>[a-zA-Z][\w *\\.-]{0,60}+):(?: |$)")
_CODE = word_set("code code-block sourcecode doctest testcode testoutput parsed-literal productionlist math")
_UNSEEN = word_set(
    "index toctree highlight include literalinclude image raw contents meta currentmodule sectionauthor moduleauthor "
    "codeauthor testsetup testcleanup tabularcolumns autosummary role default-role replace unicode audit-event"
)
# What follows their name is a version, a file or a condition.
_UNSEEN_ARGUMENT = word_set("versionadded versionchanged deprecated deprecated-removed figure only rst-class")
# Fields whose value is a sentence. The others are a directive's options.
_PROSE_FIELD = re.compile(r"synopsis|caption|alt|param|arg|key|return|raise|yield|[ic]?var")


def _role_text(found: re.Match[str]) -> str:
    text = found["text"]
    if found["role"] in ("pep", "rfc"):
        return f"{found['role'].upper()} {text}"
    if found["role"] in ("math", "source", "issue") or (found["role"] in ("ref", "doc") and "<" not in text):
        return ""
    if text.endswith(">") and (shown := text.rpartition("<")[0].rstrip()):
        return shown
    return text.rpartition(".")[2] if text.startswith("~") else text.lstrip("!.")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shown_lines(lines: list[str]) -> Iterator[str]:
    at, in_fence = 0, False
    while at < len(lines):
        line, at = lines[at].rstrip(), at + 1
        content = line.lstrip()
        in_fence ^= content.startswith("```") and bool(content.strip("`") or len(content) == 3)
        directive = _DIRECTIVE.fullmatch(content)
        name = (directive["name"] or "") if directive else None
        if in_fence:
            yield line
        elif directive and name and name not in _CODE and name not in _UNSEEN:
            yield "" if name in _UNSEEN_ARGUMENT else f"\n{directive['rest'].strip()}\n"
        elif directive or content.endswith("::"):
            # The lines that are indented under it are code, a comment or a directive's settings.
            start, depth = at, _indent(line)
            while at < len(lines) and (not lines[at].strip() or _indent(lines[at]) > depth):
                at += 1
            yield "" if directive else line[:-1]
            if not directive or name in _CODE:
                yield from ("```", *lines[start:at], "```")
        elif field := _FIELD.match(content):
            is_option = line != content and not _PROSE_FIELD.match(field["name"])
            yield "" if is_option else f"\n{content[field.end() :]}"
        else:
            yield line


RULES = (
    Rule(r"\s\.\. +(?:[\w:-]+::|[_|])|\w::\r?\n\r?\n ", lambda text: "\n".join(_shown_lines(text.split("\n")))),
    Rule(r"\w:`", lambda text: _ROLE.sub(_role_text, text)),
)
