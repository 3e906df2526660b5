"""The parts of a report: one HTML page, with no script and nothing to fetch. Text that goes in is escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import NamedTuple

from tagwright.errors import TagwrightError
from tagwright.tagging.documents import clean

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
{body}
</html>
"""


class Table(NamedTuple):
    """The rows in `best` lead by the column `ranked_by`. `measures` says what the columns mean."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    ranked_by: str = ""
    best: tuple[int, ...] = ()
    measures: Mapping[str, str] = {}


def check_name(report: Path | None, coming: Path | None = None) -> None:
    """`coming` is a folder that will exist by the time that the report is written."""
    if report is None:
        return
    has_folder = report.parent.is_dir() or (coming and report.parent.resolve() == coming.resolve())
    if report.suffix.lower() not in (".html", ".htm") or not has_folder:
        raise TagwrightError(f"--report takes a name that ends in .html, in a folder that exists, not {str(report)!r}.")


def save(report: Path, html: str) -> None:
    try:
        report.write_text(html, encoding="utf-8")
    except OSError as error:
        raise TagwrightError(f"Cannot write {report}: {error.strerror}.") from None


def page(title: str, parts: Iterable[str]) -> str:
    """`parts` are HTML."""
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    return clean(_PAGE.format(title=escape(title), style=style, body="\n".join(filter(None, parts))))


def section(title: str, parts: Iterable[str], lead: str = "") -> str:
    """`parts` are HTML, and stand side by side. Without any there is no section."""
    inner = "".join(parts)
    return f'<h2>{escape(title)}</h2>{paragraph(lead)}<div class="row">{inner}</div>' if inner else ""


def paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def table(content: Table, style: str = "") -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in content.headings)
    rows = []
    for number, row in enumerate(content.rows):
        cells = "".join(f"<td>{escape(cell)}</td>" for cell in row)
        rows.append(f'<tr class="best">{cells}</tr>' if number in content.best else f"<tr>{cells}</tr>")
    note = paragraph(f"★ marks the best by {content.ranked_by}." if content.best else "", "note")
    terms = "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in content.measures.items())
    notes = note + (f'<dl class="measures">{terms}</dl>' if terms else "")
    caption = f"<caption>{escape(content.title)}</caption>"
    return f'<div class="table {style}"><table>{caption}<tr>{head}</tr>{"".join(rows)}</table>{notes}</div>'
