"""The indices that a feed's target stands for, kept up to date as they come and go."""

from tagwright.engine import shards
from tagwright.engine.indices import Settings, all_settings
from tagwright.engine.rest import Engine
from tagwright.engine.shards import IndexStats, View
from tagwright.indexing.feed.followed import Followed
from tagwright.indexing.feed.lane import Index
from tagwright.indexing.work import Counts

RESOLVE_SECONDS = 10.0
BLOCKED_SECONDS = 1.0
_SETTINGS = ",".join(
    f"index.{name}"
    for name in ("uuid", "creation_date", "number_of_shards", "translog.durability", "blocks.*", "refresh_interval")
)


class Target:
    def __init__(self, engine: Engine, name: str, counts: Counts) -> None:
        self.engine, self.name, self.counts = engine, name, counts
        self.indices: dict[str, Followed] = {}
        self.stats: dict[str, IndexStats] = {}
        self._resolved = self._settings_read = -1e9
        self._layout: object = None

    def poll(self, now: float) -> None:
        """Read every shard's checkpoint, in one request."""
        self.stats = shards.shard_stats(self.engine, self.name)
        layout = {name: (index.uuid, [s.node for s in index.shards.values()]) for name, index in self.stats.items()}
        blocked = [index.lane.index for index in self.indices.values() if index.lane.is_blocked]
        if layout != self._layout or now > self._resolved + RESOLVE_SECONDS:
            self._resolve()
            self._resolved, self._settings_read, self._layout = now, now, layout
        elif blocked and now > self._settings_read + BLOCKED_SECONDS:
            settings, self._settings_read = all_settings(self.engine, self.name, _SETTINGS), now
            for index in blocked:
                index.settings = settings.get(index.name, {})

    def _resolve(self) -> None:
        views = shards.views(self.engine, self.name)
        indices = {}
        for name, settings in all_settings(self.engine, self.name, _SETTINGS).items():
            known, view = self.indices.get(name), views.get(name)
            # A closed index has settings but no view. A pattern means it only if it was open when we began.
            if not shards.wanted(name, self.name) or (view is None and known is None and "*" in self.name):
                continue
            if not known or known.uuid != settings["index.uuid"] or (view and view.key != known.lane.index.view.key):
                known = self._follow(name, view or View(), settings)
            known.closed, known.lane.index.settings = view is None, settings
            for number in view.shards if view else ():
                known.old.setdefault(number, -1)
            # With asynchronous durability a crash undoes acknowledged writes, ours too, and their numbers are used
            # again. So each new primary term counts as a new history.
            if view and str(settings.get("index.translog.durability")).lower() == "async":
                known.terms = shards.primary_terms(self.engine, name)
            indices[name] = known
        for name, dropped in self.indices.items():
            if indices.get(name) is not dropped:
                dropped.let_go()
        self.indices = indices

    def _follow(self, name: str, view: View, settings: Settings) -> Followed:
        at_start = self.stats[name].shards if self._layout is None and name in self.stats else {}
        numbers = view.shards or range(int(settings["index.number_of_shards"]))
        old = {number: at_start[number].highest if number in at_start else -1 for number in numbers}
        return Followed(self.engine, Index(name, settings["index.uuid"], view, settings), old, self.counts)
