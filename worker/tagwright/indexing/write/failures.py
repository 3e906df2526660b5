"""The record of documents that were left untagged."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from tagwright.engine.reads import Hit
from tagwright.engine.rest import Engine, describe
from tagwright.engine.state import Store
from tagwright.indexing.jobs.records import Failure
from tagwright.indexing.work import Counts


class Untagged(NamedTuple):
    hit: Hit
    kind: Literal["failed", "skipped"]
    reason: str


def record(engine: Engine, job: str, uuid: str, untagged: Sequence[Untagged]) -> Counts:
    Store(engine).save_all(
        [
            Failure(
                key=hashlib.sha256(f"{uuid}\0{hit.routing}\0{hit.id}".encode()).hexdigest()[:32],
                job=job,
                kind=kind,
                index=hit.index,
                uuid=uuid,
                id=hit.id,
                routing=hit.routing,
                seq_no=hit.seq_no,
                reason=reason,
            )
            for hit, kind, reason in untagged
        ]
    )
    skipped = sum(item.kind == "skipped" for item in untagged)
    return Counts(skipped=skipped, failed=len(untagged) - skipped)


def sequence_numbers(engine: Engine, documents: Iterable[tuple[str, str, str | None]]) -> list[int | None]:
    """For each index, id and routing: the document's number right now, -1 where it is gone, and None where unknown."""
    docs = [
        {"_index": index, "_id": id} | ({"routing": routing} if routing else {}) for index, id, routing in documents
    ]
    if not docs:
        return []
    return [
        (-1 if describe(doc["error"])[0] == "index_not_found_exception" else None)
        if "error" in doc
        else doc.get("_seq_no", -1)
        for doc in engine.request("POST", "/_mget", {"docs": docs}, _source=False)["docs"]
    ]


def outlived(engine: Engine, failures: Sequence[Failure]) -> list[Failure]:
    """Those whose document has since been tagged, changed or deleted."""
    numbers = sequence_numbers(engine, ((failure.index, failure.id, failure.routing) for failure in failures))
    return [failure for failure, now in zip(failures, numbers, strict=True) if now not in (None, failure.seq_no)]
