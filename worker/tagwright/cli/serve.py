"""`tagwright serve`: the HTTP API and the search page."""

import re
from typing import Annotated

import typer

from tagwright.cli.feed_options import Settle
from tagwright.cli.listening import LOOPBACK, Address, Host, Port, url_of
from tagwright.cli.logs import start_logging
from tagwright.cli.options import DEFAULT_URL, Json, PipelineOptions, Url
from tagwright.errors import TagwrightError
from tagwright.indexing.jobs.application import SETTLE_SECONDS


def serve(
    index: Annotated[
        str | None,
        typer.Argument(
            metavar="[INDEX]",
            help="The index to search. Without one, only /tag, the playground and the ingest plugin's tags.",
        ),
    ] = None,
    url: Url = DEFAULT_URL,
    host: Host = LOOPBACK,
    port: Port = 8000,
    token: Annotated[
        str | None,
        typer.Option("--token", envvar="TAGWRIGHT_TOKEN", help="Require this bearer token. Needed off loopback."),
    ] = None,
    curate: Annotated[
        bool, typer.Option("--curate", envvar="TAGWRIGHT_CURATE", help="Let people block, merge, add and remove tags.")
    ] = False,
    settle: Settle = SETTLE_SECONDS,
    *,
    choices: PipelineOptions,
    as_json: Json = False,
) -> None:
    """Serve the faceted search page and the HTTP API. Prints the page's address."""
    from tagwright.tagging.registry import require

    address = Address(host, port)
    if token is None and not address.loopback:
        raise TagwrightError(f"Other machines can reach --host {host}, so it needs a token. Set TAGWRIGHT_TOKEN.")
    if token is not None and not re.fullmatch(r"[!-~]+", token):
        raise TagwrightError("The token is empty, or holds a space or a non-ASCII character, which a header cannot.")
    if curate and not index:
        raise TagwrightError("--curate needs an index: tagwright serve INDEX --curate.")
    require("web", "`tagwright serve`")

    from tagwright.engine.dialect import check_engine
    from tagwright.engine.rest import connect
    from tagwright.indexing.jobs.ownership import job_pipeline
    from tagwright.tagging.config.pipeline import Pipeline
    from tagwright.tagging.config.settings import field_names
    from tagwright.tagging.tagger import Tagger
    from tagwright.web.app import build_app, run
    from tagwright.web.served_index import ServedIndex

    start_logging(as_json)
    config, fields = choices.config, choices.fields
    with address.listen() as listener:
        served = base = tagger = None
        engine = connect(url)
        if index:
            check_engine(engine)
            shown = field_names(fields) if fields else Pipeline.load(config).fields if config else ()
            served = ServedIndex(engine, index, shown)
        if not served or any(choice is not None for choice in choices):
            if served and (job := served.known.job) and not config:
                base = job_pipeline(served.engine, job)
            tagger = Tagger(Pipeline.from_options(*choices, base=base))
            tagger.warm_up()
        app = build_app(served, tagger, token=token, curate=curate, settle=settle, engine=engine)
        print(url_of(listener), flush=True)
        run(app, listener)
