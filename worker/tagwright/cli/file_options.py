"""The options of the commands that read documents from files."""

from typing import Annotated

from typer import Option

Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="json, csv, tsv, text (one document), lines (one a line), fasttext or annif. Default: by the file.",
    ),
]
Separator = Annotated[
    str | None,
    Option(
        "--separator",
        metavar="TEXT",
        help="What stands between people's tags in one value, or none. CSV cells are split at ; and | by default.",
    ),
]
