"""Which feed moves an index's cursors: the holder, for as long as its heartbeat goes on.

Clocks only decide when another feed tries to take over. What keeps cursors right is that each save is conditional.
"""

import time

from tagwright.engine.state import Store
from tagwright.indexing.jobs.records import Heartbeat, Progress

BEAT_SECONDS = 2.0
LEASE_SECONDS = 10.0


def is_alive(heartbeat: Heartbeat | None) -> bool:
    return heartbeat is not None and time.time() < heartbeat.at + LEASE_SECONDS


def live_holder(store: Store, progress: Progress | None) -> Heartbeat | None:
    heartbeat = store.get(Heartbeat, progress.holder) if progress and progress.holder else None
    return heartbeat if is_alive(heartbeat) else None


def progress_key(uuid: str, view_key: str) -> str:
    return f"{uuid}:{view_key}"
