"""The options of the commands that work on an index."""

from typing import Annotated, NamedTuple

from typer import Option

from tagwright.cli.options import Broker, Workers
from tagwright.indexing.jobs import application

TASK_TIMEOUT = 60.0

Settle = Annotated[
    float,
    Option(
        "--settle", envvar="TAGWRIGHT_SETTLE", min=0, metavar="SECONDS", help="How long a document rests after a write."
    ),
]
MaxRate = Annotated[
    float | None,
    Option("--max-rate", envvar="TAGWRIGHT_MAX_RATE", min=0.1, metavar="N", help="The most documents a second."),
]
DuringLoads = Annotated[
    bool, Option("--during-loads", envvar="TAGWRIGHT_DURING_LOADS", help="Go on while refresh is turned off.")
]
ExternalVersions = Annotated[
    application.ExternalVersions | None,
    Option(
        "--external-versions",
        envvar="TAGWRIGHT_EXTERNAL_VERSIONS",
        help="How the application uses version_type=external. Needed only where we ask for it.",
    ),
]
Yes = Annotated[
    bool,
    Option("--yes", "-y", envvar="TAGWRIGHT_YES", help="Empty the facets that a new pipeline drops, without asking."),
]
Learn = Annotated[bool, Option("--learn", help="First learn topics and fitted keywords from the index itself.")]
TaskTimeout = Annotated[
    float,
    Option(
        "--task-timeout", envvar="TAGWRIGHT_TASK_TIMEOUT", min=5, metavar="SECONDS", help="When a task counts as hung."
    ),
]


class Feeding(NamedTuple):
    learn: Learn = False
    broker: Broker = None
    workers: Workers = None
    settle: Settle = application.SETTLE_SECONDS
    max_rate: MaxRate = None
    during_loads: DuringLoads = False
    external_versions: ExternalVersions = None
    task_timeout: TaskTimeout = TASK_TIMEOUT
    yes: Yes = False
