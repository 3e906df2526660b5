"""Settings that a person typed, checked against their model, with errors that name the valid choices."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from tagwright.errors import TagwrightError

ModelT = TypeVar("ModelT", bound=BaseModel)


def refuse_unknown(keys: Iterable[str], choices: Iterable[str]) -> None:
    valid = list(choices)
    for key in keys:
        if key not in valid:
            close = difflib.get_close_matches(str(key).lower(), valid, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise TagwrightError(f"Unknown key {key!r}.{hint} Choose from: {', '.join(valid)}.")


def validated(model: type[ModelT], data: Mapping[str, Any], base: Path | None) -> ModelT:
    """Paths are resolved against `base`. Without a base, the values are taken as they are."""
    refuse_unknown(data, model.model_fields)
    if base is not None:
        data = {key: _local_or_named(model.model_fields[key].annotation, value, base) for key, value in data.items()}
    return checked(model, data, base)


def checked(model: type[ModelT], data: Mapping[str, Any], base: Path | None) -> ModelT:
    """For a model that sorts out its own keys."""
    try:
        return model.model_validate(data, context={"base": base})
    except ValidationError as error:
        raise TagwrightError(_explain(error)) from None


def existing(path: str | Path, base: Path) -> Path | None:
    """pathlib would raise for a name that is too long, or that begins with `~` and names no user."""
    found = base / os.path.expanduser(path)  # noqa: PTH111
    return found if os.path.exists(found) else None  # noqa: PTH110


def located(path: Path, base: Path) -> Path:
    if (found := existing(path, base)) is None:
        looked_for = (base / os.path.expanduser(path)).absolute()  # noqa: PTH111
        raise TagwrightError(f"There is no file or folder {str(path)!r}: looked for {looked_for}.")
    # Only the parent is resolved: a link's own name says how to read the file, and its target's may not.
    return found.resolve() if found.is_dir() else found.parent.resolve() / found.name


def _local_or_named(annotation: Any, value: Any, base: Path) -> Any:
    """An option of type `Path | str` is a path if it looks like one or exists, and otherwise a name on a hub."""
    if not isinstance(value, str) or not value or Path not in (annotation, *get_args(annotation)):
        return value
    if str in get_args(annotation) and not value.startswith((".", "/", "~")) and not existing(value, base):
        return value
    return located(Path(value), base)


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    # In TOML's words, since that is what the person wrote.
    message = re.sub(r"valid dictionary.*", "table", message.replace("valid tuple", "list"))
    # Places in lists are left out, and so are pydantic's names for the choices of a union, such as `dict[str,str]`.
    keys = [key for key in problem["loc"] if isinstance(key, str) and "[" not in key]
    if not keys:
        return f"{message}."
    if problem["type"] == "missing":
        return f"The key {keys[-1]!r} is required."
    return f"{'.'.join(keys)} = {problem['input']!r:.80}: {message}."
