"""The `tagwright` command. A command's module imports the library inside its function, to keep `--help` quick."""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tagwright.cli.groups import spread
from tagwright.cli.terminal import tell_error
from tagwright.errors import TagwrightError
from tagwright.threads import keep_freed_memory

Command = Callable[..., None]

COMMANDS = (
    "tag",
    "learn",
    "init",
    "backfill",
    "run",
    "worker",
    "status",
    "retry",
    "train",
    "evaluate",
    "mapping",
    "serve",
    "proxy",
    "plugin",
    "remove",
    "demo",
)


def build(
    commands: tuple[str, ...] = COMMANDS, wrap: Callable[[Command], Command] = lambda command: command
) -> typer.Typer:
    # Tracebacks stay plain because the pretty ones print local variables, and those can hold a password.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_common)
    for name in commands:
        app.command(name)(wrap(spread(getattr(importlib.import_module(f"tagwright.cli.{name}"), name))))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tagwright {version('tagwright')}")
        raise typer.Exit


def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Keywords, topics and categories for every document in an OpenSearch or Elasticsearch index."""


def _reporting(command: Command) -> Command:
    @functools.wraps(command)
    def run(**values: Any) -> None:
        try:
            command(**values)
        except TagwrightError as error:
            tell_error(str(error), values.get("as_json", False))
            raise typer.Exit(1) from None

    return run


def main() -> None:
    keep_freed_memory()
    named = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        build(named or COMMANDS, _reporting)(prog_name="tagwright")
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would fail again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
