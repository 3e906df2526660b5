"""The options that several commands share. Each can also be set as TAGWRIGHT_NAME."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

DEFAULT_URL = "http://localhost:9200"

Index = Annotated[str, Argument(metavar="INDEX", help="An index, alias, pattern or data stream.", show_default=False)]
Url = Annotated[str, Option("--url", envvar="TAGWRIGHT_URL", help="The engine. Separate several hosts with commas.")]
Broker = Annotated[
    str | None, Option("--broker", envvar="TAGWRIGHT_BROKER", help="A redis:// or amqp:// URL for Celery workers.")
]
Config = Annotated[
    str | None,
    Option("--config", envvar="TAGWRIGHT_CONFIG", metavar="FILE", help="A pipeline file, or a ready pipeline's name."),
]
Fields = Annotated[
    str | None, Option("--fields", envvar="TAGWRIGHT_FIELDS", metavar="A,B", help="The fields to read, title first.")
]
MethodName = Annotated[
    str | None, Option("--method", envvar="TAGWRIGHT_METHOD", metavar="NAME", help="The method. The default is auto.")
]
Model = Annotated[
    Path | None, Option("--model", envvar="TAGWRIGHT_MODEL", metavar="DIR", help="A folder made by `tagwright train`.")
]
Top = Annotated[int | None, Option("--top", envvar="TAGWRIGHT_TOP", metavar="N", help="The most tags for a document.")]
Vocabulary = Annotated[
    Path | None,
    Option("--vocabulary", envvar="TAGWRIGHT_VOCABULARY", metavar="FILE", help="Your own terms: a list, CSV or SKOS."),
]
Workers = Annotated[
    int | None,
    Option("--workers", envvar="TAGWRIGHT_WORKERS", min=1, metavar="N", help="Processes. The default is one a core."),
]
Json = Annotated[bool, Option("--json", envvar="TAGWRIGHT_JSON", help="Print results and logs as JSON.")]


class PipelineOptions(NamedTuple):
    """In the order that `Pipeline.from_options` takes them."""

    config: Config = None
    fields: Fields = None
    method: MethodName = None
    model: Model = None
    top: Top = None
    vocabulary: Vocabulary = None
