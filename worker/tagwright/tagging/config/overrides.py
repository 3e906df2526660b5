"""How `--method`, `--model`, `--top` and `--vocabulary` change a pipeline's taggers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tagwright.tagging.config.settings import TaggerSettings, as_table
from tagwright.tagging.config.validation import existing
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.registry import method_type

Tables = dict[str, dict[str, Any]]


def lay_over(
    taggers: Mapping[str, TaggerSettings],
    method: str | None,
    model: Path | None,
    top: int | None,
    vocabulary: Path | None,
) -> Tables:
    tables: Tables = {name: as_table(tagger, Path) for name, tagger in taggers.items()}
    trained = read_manifest(model).method if model else None
    if method and not (trained and method_type(trained).kind == method_type(method).kind):
        _choose(tables, {"method": method})
        method = None
    if trained:
        _choose(tables, {"method": method or trained, "model": model})
    if top is not None:
        for table in tables.values():
            table["top"] = top
    if vocabulary:
        for name in _of_kind(tables, "keywords") or tables:
            tables[name]["vocabulary"] = vocabulary
    return tables


def supply_model(tables: Any, base: Path, model: Path) -> None:
    """Before a pipeline file is checked, put `--model` in the place of the one model that it names and lacks."""
    named = [table for table in tables.values() if isinstance(table, dict)] if isinstance(tables, dict) else []
    lacking = [table for table in named if "model" in table and not existing(str(table["model"]), base)]
    if len(lacking) == 1 and lacking[0].get("method", trained := read_manifest(model).method) == trained:
        lacking[0]["model"] = model


def _of_kind(tables: Tables, kind: str) -> list[str]:
    return [name for name, table in tables.items() if method_type(table["method"]).kind == kind]


def _choose(tables: Tables, choice: dict[str, Any]) -> None:
    """Put a method in the tagger named after its kind, or in the only tagger of that kind, or in a new one."""
    kind = method_type(choice["method"]).kind
    alike = _of_kind(tables, kind)
    name = alike[0] if kind not in tables and len(alike) == 1 else kind
    old = tables.get(name, {})
    if old and old["method"] != choice["method"]:
        default_top = method_type(old["method"]).options_type.model_fields["top"].default
        kept = {*TaggerSettings.model_fields, *(["top"] if old.get("top") != default_top else [])}
        old = {key: value for key, value in old.items() if key in kept}
    tables[name] = old | choice
