"""Our own records, in one small hidden index."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, TypeVar

import msgspec

from tagwright import locations
from tagwright.engine.rest import Engine, EngineError, describe, quoted
from tagwright.errors import TagwrightError

FORMAT = 1
PAGE = 1000


def state_index() -> str:
    return os.environ.get("TAGWRIGHT_STATE_INDEX") or "tagwright-state"


def files_index() -> str:
    return f"{state_index()}-files"


def is_ours(index: str) -> bool:
    return index in (state_index(), files_index())


def shipped_mapping(name: str) -> dict[str, Any]:
    return dict(json.loads((locations.shipped("mappings") / f"{name}.json").read_text(encoding="utf-8")))


def ensure_index(engine: Engine, index: str, definition: str) -> None:
    if engine.optional("GET", f"/{quoted(index)}/_settings/index.uuid") is None:
        try:
            engine.request("PUT", f"/{quoted(index)}", shipped_mapping(definition))
        except EngineError as error:
            if error.kind != "resource_already_exists_exception":
                raise


class Record(msgspec.Struct, kw_only=True):
    """`stamp` is the sequence number and primary term that the record was read with, and is not stored."""

    type: ClassVar[str]

    key: str
    job: str
    format: int = FORMAT
    stamp: tuple[int, int] | None = None


RecordT = TypeVar("RecordT", bound=Record)


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.path = f"/{quoted(state_index())}"

    def ensure(self) -> None:
        ensure_index(self.engine, state_index(), "state")

    def _document(self, kind: type[Record], key: str) -> str:
        return f"{self.path}/_doc/{quoted(f'{kind.type}:{key}')}"

    def get(self, kind: type[RecordT], key: str) -> RecordT | None:
        found = self.engine.optional("GET", self._document(kind, key), realtime=True, wait=10)
        return _record(kind, found) if found else None

    def save(self, record: Record, *, refresh: bool = False, force: bool = False) -> bool:
        """False, and nothing is written, where someone else has written the record since it was read."""
        condition = {} if force else _unchanged(record) or {"op_type": "create"}
        try:
            reply = self.engine.request(
                "PUT", self._document(type(record), record.key), _source(record), refresh=refresh, wait=10, **condition
            )
        except EngineError as error:
            if error.status == 409:
                return False
            raise
        record.stamp = (reply["_seq_no"], reply["_primary_term"])
        return True

    def save_all(self, records: Sequence[Record]) -> None:
        lines = [({"index": {"_id": f"{record.type}:{record.key}"}}, _source(record)) for record in records]
        self._bulk([line for pair in lines for line in pair])

    def delete(self, records: Iterable[Record]) -> None:
        """A record that has been written since it was read stays."""
        self._bulk([{"delete": {"_id": f"{record.type}:{record.key}"} | _unchanged(record)} for record in records])

    def _bulk(self, lines: list[Any]) -> None:
        if lines:
            body = msgspec.json.Encoder().encode_lines(lines)
            for item in self.engine.request("POST", f"{self.path}/_bulk", body, refresh=True)["items"]:
                (result,) = item.values()
                if "error" in result and result["status"] not in (404, 409):
                    kind, reason = describe(result["error"])
                    raise EngineError(f"Cannot write to {state_index()}: {reason}", result["status"], kind)

    def find(self, kind: type[RecordT], /, **equal: str) -> Iterator[RecordT]:
        """In the order of their keys. It can lag a second behind a `save` that did not refresh."""
        after = ""
        while True:
            body = {"query": _query(kind, equal), "size": PAGE, "sort": ["key"], "search_after": [after]}
            reply = self.engine.optional(
                "POST", f"{self.path}/_search", body | {"seq_no_primary_term": True}, allow_partial_search_results=False
            )
            hits = reply["hits"]["hits"] if reply else []
            yield from (_record(kind, hit) for hit in hits)
            if len(hits) < PAGE:
                return
            after = hits[-1]["_source"]["key"]

    def count(self, kind: type[Record], /, **equal: str) -> int:
        reply = self.engine.optional("POST", f"{self.path}/_count", {"query": _query(kind, equal)})
        return int(reply["count"]) if reply else 0

    def refresh(self) -> None:
        self.engine.optional("POST", f"{self.path}/_refresh")

    def drop(self) -> None:
        for index in (state_index(), files_index()):
            self.engine.optional("DELETE", f"/{quoted(index)}")


def _query(kind: type[Record], equal: dict[str, str]) -> dict[str, Any]:
    return {"bool": {"filter": [{"term": {name: value}} for name, value in {"type": kind.type, **equal}.items()]}}


def _unchanged(record: Record) -> dict[str, Any]:
    return {"if_seq_no": record.stamp[0], "if_primary_term": record.stamp[1]} if record.stamp else {}


def _source(record: Record) -> dict[str, Any]:
    source: dict[str, Any] = msgspec.to_builtins(record, str_keys=True)
    del source["stamp"]
    return source | {"type": record.type}


def _record(kind: type[RecordT], hit: dict[str, Any]) -> RecordT:
    if (found := hit["_source"].get("format")) != FORMAT:
        raise TagwrightError(f"{state_index()} has format {found!r}, and this Tagwright reads {FORMAT}. Upgrade it.")
    return msgspec.convert(hit["_source"] | {"stamp": (hit["_seq_no"], hit["_primary_term"])}, kind, str_keys=True)
