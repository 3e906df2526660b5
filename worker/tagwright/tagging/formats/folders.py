"""A folder of text, Markdown and HTML files, one document each, with their tags in `.key` files."""

import os
import re
from collections import Counter
from pathlib import Path

from tagwright.errors import TagwrightError
from tagwright.tagging.formats.lines import ending, read_lines, whole

# A file with one of these endings is one document, whatever its first line looks like.
MARKUP_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".xhtml")
PAGE_ENDINGS = (".txt", ".text", *MARKUP_ENDINGS)
# Annif also calls them .tsv.
_KEY_ENDINGS = (".key", ".tsv")
_MAX_KEY_CHARS = 1_000_000
_TOOLS_FOLDERS = ("node_modules", "__MACOSX")
_HEAD = 20_000
_FRONT_TITLE = re.compile(
    r"""(?:---|\+\+\+)\s*\n(?:(?!---|\+\+\+).*\n)*?title[ \t]*[:=][ \t]*["']?(.*?)["']?[ \t]*\n"""
)
_HEADING = re.compile(r"(?:\A(?:---\n(?s:.*?)\n---\n)?\s*)(?:# +(.+)|(?:[=#*]{3,}\n)?(.+)\n[=#*]{3,}\n)")


class Folder:
    """`pages` are the documents' files, in the order of their paths. Hidden files and folders are left out."""

    def __init__(self, path: Path) -> None:
        files: list[Path] = []
        for folder, inner, names in os.walk(path, onerror=_unreadable):
            inner[:] = [name for name in inner if not name.startswith(".") and name not in _TOOLS_FOLDERS]
            files += (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        self.pages = sorted(file for file in files if ending(file) in PAGE_ENDINGS and file.is_file())
        if not self.pages:
            found = ", ".join(name or "no ending" for name, _ in Counter(map(ending, files)).most_common(5)) or "none"
            raise TagwrightError(
                f"{path} holds no file that ends in {', '.join(PAGE_ENDINGS)}. Files found: {found}. "
                "Name files of JSON or CSV one by one, and convert others to text first."
            )
        keys = sorted((file for file in files if ending(file) in _KEY_ENDINGS), reverse=True)
        self._beside = {(file.parent, _stem(file)): file for file in keys}
        # Some corpora keep their .key files in a folder of their own.
        stems = Counter(map(_stem, self.pages))
        self._apart = {_stem(file): file for file in keys if ending(file) == ".key" and stems[_stem(file)] == 1}

    def key_file(self, page: Path) -> Path | None:
        return self._beside.get((page.parent, _stem(page))) or self._apart.get(_stem(page))


def _unreadable(error: OSError) -> None:
    raise TagwrightError(f"Cannot read {error.filename}: {error.strerror}.")


def _stem(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def read_keys(path: Path) -> list[str]:
    """One tag a line. Of a line `<URI>`, tab, `label`, the label is taken."""
    text = whole(read_lines(path), path, _MAX_KEY_CHARS, "Write one tag a line.")
    rows = ([cell.strip() for cell in line.split("\t") if cell.strip()] for line in text.split("\n"))
    return [(row[1] if row[1:] and row[0].startswith(("<", "http")) else row[0]).strip("<>") for row in rows if row]


def page_title(text: str, path: Path) -> str:
    """The title in a page's front matter or first heading. Plain text has none that could be told from its body."""
    if ending(path) in (".html", ".htm", ".xhtml"):
        from tagwright.tagging.text.cleaning.html_text import html_title

        return html_title(text)
    if ending(path) in MARKUP_ENDINGS and (found := _FRONT_TITLE.match(text[:_HEAD]) or _HEADING.match(text[:_HEAD])):
        return next(filter(None, found.groups()), "").strip(" #")
    return ""
