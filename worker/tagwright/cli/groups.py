"""Options that several commands take together, declared once as a NamedTuple."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer reads it: each NamedTuple parameter is replaced by its fields."""
    declared = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in declared.items() if hasattr(p.annotation, "_fields")}
    parameters = [
        inner.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, outer in declared.items()
        for inner in (inspect.signature(groups[name]).parameters.values() if name in groups else [outer])
    ]

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def gather(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(*(values.pop(field) for field in group._fields))
        command(**values)

    setattr(gather, "__signature__", inspect.Signature(parameters))  # noqa: B010 - A function declares no such attribute.
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
