"""The options of the commands that work on an index."""

from typing import Annotated, Literal, NamedTuple

from typer import Option

from tagwright.cli.options import Broker, Workers

SETTLE = 2.0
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
    Literal["detect", "none", "spaced", "consecutive"] | None,
    Option(
        "--external-versions",
        envvar="TAGWRIGHT_EXTERNAL_VERSIONS",
        help="How the application uses version_type=external. spaced: never rising by just one, as with timestamps.",
    ),
]
TaskTimeout = Annotated[
    float,
    Option(
        "--task-timeout", envvar="TAGWRIGHT_TASK_TIMEOUT", min=5, metavar="SECONDS", help="When a task counts as hung."
    ),
]
MetricsPort = Annotated[
    int | None,
    Option(
        "--metrics-port",
        envvar="TAGWRIGHT_METRICS_PORT",
        min=1,
        max=65535,
        metavar="N",
        help="Serve /metrics and /health.",
    ),
]
MetricsHost = Annotated[
    str,
    Option("--metrics-host", envvar="TAGWRIGHT_METRICS_HOST", metavar="ADDRESS", help="Where --metrics-port listens."),
]


class Feeding(NamedTuple):
    broker: Broker = None
    workers: Workers = None
    settle: Settle = SETTLE
    max_rate: MaxRate = None
    during_loads: DuringLoads = False
    external_versions: ExternalVersions = None
    task_timeout: TaskTimeout = TASK_TIMEOUT
