"""The private alias that writes go through.

A write to a deleted index's name would create it again, and on an index that has been recreated a stale conditional
write can hit another document. An alias named after the index's UUID dies with the index, so with `require_alias` the
engine itself refuses both.
"""

from tagwright.engine.indices import all_settings, deleted
from tagwright.engine.rest import Engine, quoted

PREFIX = "tagwright-write-"


def alias_name(uuid: str) -> str:
    return PREFIX + uuid.encode().hex()


def ensure_alias(engine: Engine, index: str, uuid: str) -> str:
    alias = alias_name(uuid)
    if index not in all_settings(engine, alias, "index.uuid"):
        # Not marked as the write index: a restore under another name copies aliases, and would then be refused.
        engine.request("POST", "/_aliases", {"actions": [{"add": {"index": index, "alias": alias, "is_hidden": True}}]})
    holders = {name: settings["index.uuid"] for name, settings in all_settings(engine, alias, "index.uuid").items()}
    for name, held in holders.items():
        if held != uuid:
            engine.optional("DELETE", f"/{quoted(name)}/_alias/{alias}")
    if holders.get(index) != uuid:
        raise deleted(index)
    return alias


def remove_aliases(engine: Engine, index: str) -> None:
    for alias in engine.request("GET", f"/{quoted(index)}/_alias").get(index, {}).get("aliases", {}):
        if alias.startswith(PREFIX):
            engine.optional("DELETE", f"/{quoted(index)}/_alias/{alias}")
