"""The indices that a feed's target stands for, kept up to date as they come and go."""

from tagwright.engine import shards
from tagwright.engine.indices import all_settings
from tagwright.engine.rest import Engine
from tagwright.engine.shards import IndexStats, View
from tagwright.indexing.feed.followed import Followed
from tagwright.indexing.work import Counts

RESOLVE_SECONDS = 10.0
_SETTINGS = "index.uuid,index.number_of_shards,index.translog.durability"


class Target:
    def __init__(self, engine: Engine, name: str, counts: Counts) -> None:
        self.engine, self.name, self.counts = engine, name, counts
        self.indices: dict[str, Followed] = {}
        self.stats: dict[str, IndexStats] = {}
        self._resolved = -1e9
        self._layout: object = None

    def poll(self, now: float) -> None:
        """Read every shard's checkpoint, in one request."""
        self.stats = shards.shard_stats(self.engine, self.name)
        layout = {name: (index.uuid, [s.node for s in index.shards.values()]) for name, index in self.stats.items()}
        if layout != self._layout or now > self._resolved + RESOLVE_SECONDS:
            self._resolve()
            self._resolved, self._layout = now, layout

    def _resolve(self) -> None:
        views = shards.views(self.engine, self.name)
        indices = {}
        for name, settings in all_settings(self.engine, self.name, _SETTINGS).items():
            known, view = self.indices.get(name), views.get(name)
            # A closed index has settings but no view. A pattern means it only if it was open when we began.
            if not shards.wanted(name, self.name) or (view is None and known is None and "*" in self.name):
                continue
            uuid = settings["index.uuid"]
            if known is None or known.uuid != uuid or (view is not None and view.key != known.view.key):
                shard_count = int(settings["index.number_of_shards"])
                known = Followed(self.engine, name, uuid, view or View(), shard_count, self.counts)
            known.closed = view is None
            if view and view.shards:
                known.shards = tuple(sorted({*known.shards, *view.shards}))
            # With asynchronous durability a crash undoes acknowledged writes, ours too, and their numbers are used
            # again. So each new primary term counts as a new history.
            if view and str(settings.get("index.translog.durability")).lower() == "async":
                known.terms = shards.primary_terms(self.engine, name)
            indices[name] = known
        for name, dropped in self.indices.items():
            if indices.get(name) is not dropped:
                dropped.let_go()
        self.indices = indices
