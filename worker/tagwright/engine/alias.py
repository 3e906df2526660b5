"""The private alias that writes go through.

A write to a deleted index's name would create it again, and on an index that has been recreated a stale conditional
write can hit another document. An alias named after the index's UUID dies with the index, so with `require_alias` the
engine itself refuses both. Replacing the alias likewise stops a write that is still on its way to the engine.
"""

from typing import Any

from tagwright.engine.indices import aliases_of, all_settings, deleted
from tagwright.engine.rest import Engine, quoted

PREFIX = "tagwright-write-"


def our_aliases(engine: Engine, index: str, uuid: str = "") -> list[str]:
    """Oldest first. Without `uuid`, also those that a restore or a shrink has copied from another index."""
    stem = PREFIX + uuid.encode().hex()
    return sorted((alias for alias in aliases_of(engine, index) if alias.startswith(stem)), key=_generation)


def ensure_alias(engine: Engine, index: str, uuid: str, instead_of: str | None = None) -> str:
    """The alias to write through. Once this has returned, no write that was sent through `instead_of` can land."""
    stem, held = PREFIX + uuid.encode().hex(), our_aliases(engine, index, uuid)
    alias = held[-1] if held else stem
    if instead_of and _generation(alias) <= _generation(instead_of):
        alias = f"{stem}-{_generation(instead_of) + 1}"
    if held != [alias]:
        # Not marked as the write index: a restore under another name copies aliases, and would then be refused.
        actions: list[Any] = [{"add": {"index": index, "alias": alias, "is_hidden": True}}]
        actions += ({"remove": {"index": index, "alias": old}} for old in held if old != alias)
        engine.request("POST", "/_aliases", {"actions": actions})
    holders = {name: settings["index.uuid"] for name, settings in all_settings(engine, alias, "index.uuid").items()}
    for name, held_by in holders.items():
        if held_by != uuid:
            engine.optional("DELETE", f"/{quoted(name)}/_alias/{alias}")
    if holders.get(index) != uuid:
        raise deleted(index)
    return alias


def remove_aliases(engine: Engine, index: str) -> None:
    for alias in our_aliases(engine, index):
        engine.optional("DELETE", f"/{quoted(index)}/_alias/{alias}")


def _generation(alias: str) -> int:
    number = alias.removeprefix(PREFIX).partition("-")[2]
    return int(number) if number.isdecimal() else 0
