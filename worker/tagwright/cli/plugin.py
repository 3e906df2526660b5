"""`tagwright plugin`: build the ingest plugin for one installation of OpenSearch."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tagwright.errors import TagwrightError


def plugin(
    home: Annotated[
        Path, Argument(metavar="OPENSEARCH_HOME", help="Where OpenSearch is installed, such as /usr/share/opensearch.")
    ],
    out: Annotated[Path, Option("--out", metavar="FILE.zip", help="The file to write.")] = Path("tagwright.zip"),
) -> None:
    """Build the ingest plugin for exactly this OpenSearch, with its own JDK. The installation is not changed."""
    from tagwright.indexing.ingest.building import build, installation

    engine = installation(home)
    built = build(engine)
    try:
        out.write_bytes(built)
    except OSError as error:
        raise TagwrightError(f"Cannot write {out}: {error.strerror}.") from None
    print(f"Wrote {out}, for OpenSearch {engine.version}. On every node, run:")
    print(f"  bin/opensearch-plugin install {out.resolve().as_uri()}")
    print("Then set tagwright.url in its opensearch.yml to the address of `tagwright serve`, and restart it.")
