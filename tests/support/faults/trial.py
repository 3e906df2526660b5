"""Injects faults while the application writes, and checks every document afterwards."""

import random
import time
from contextlib import ExitStack
from dataclasses import dataclass

from support.cleanup import delete_all_named
from support.faults.application import IDS, MAPPINGS, SETTINGS, Application
from support.faults.deployment import SETTLE_SECONDS, Deployment

RESUME_SECONDS = 30


@dataclass
class Outcome:
    """Seconds from the fault's end until a new document in every index had tags, and until all tags were right."""

    resumed: float
    correct: float


class Trial:
    """The target is an alias over two or three indices. `patience` is how long we wait before calling it a failure.

    With `external`, some documents have external versions, of which we are told nothing. Without it we are told that
    none has, which tries the conditional write.
    """

    def __init__(self, target, cluster, broker, folder, seed, engine_urls=None, patience=120, external=True):
        self.target, self.cluster, self.patience = target, cluster, patience
        self.engine = cluster.engine
        self.rng = random.Random(seed)
        self.application = Application(self.engine, seed, external)
        self.deployment = Deployment(
            target, engine_urls or [node.url for node in cluster.nodes], broker, folder, external
        )
        self.write_index = None
        self._names = 0

    def __enter__(self):
        with ExitStack() as started:
            started.callback(self.cluster.mend)
            started.callback(delete_all_named, self.engine, self.target)
            self.create(self.new_name())
            self.write_index = self.new_name()
            self.create(self.write_index)
            started.enter_context(self.deployment)
            self.inject()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_):
        self._started.close()

    def new_name(self):
        self._names += 1
        return f"{self.target}-{self._names:04}"

    def alias(self, index):
        return {self.target: {"is_write_index": index == self.write_index}}

    def create(self, index):
        self.engine.request(
            "PUT", f"/{index}", {"settings": SETTINGS, "mappings": MAPPINGS, "aliases": self.alias(index)}
        )
        self.application.adopt(index)
        self.application.edit(IDS, index)

    def pause(self, least, most):
        time.sleep(self.rng.uniform(least, most))

    def inject(self, *faults):
        """Each fault is a function of the trial, and is over when it returns."""
        application = self.application
        with application.racing():
            for fault in faults:
                self.cluster.mend()
                # A burst of edits, timed so that the fault tends to meet their tasks.
                application.edit(IDS // 2)
                self.pause(SETTLE_SECONDS, SETTLE_SECONDS + 0.4)
                fault(self)
            ended = time.monotonic()
            # The racing writes leave this id alone, so that it settles.
            for index in list(application.documents):
                application.write(index, ["probe"], deletes=0)
            resumed = self._wait_for_tags(ended, ["probe"])
        correct = self._wait_for_tags(ended)
        self._check_indices()
        return Outcome(resumed, correct)

    def _wait_for_tags(self, since, ids=None):
        application = self.application
        while wrong := [line for index in application.documents for line in application.mistagged(index, ids)]:
            self.deployment.check()
            waited = time.monotonic() - since
            assert waited < self.patience, (
                f"{len(wrong)} wrong after {waited:.0f} s: {wrong[:3]}\n{self.deployment.logs()}"
            )
            time.sleep(0.25 + waited / 30)
        self.deployment.check()
        return time.monotonic() - since

    def _check_indices(self):
        """No index has come back or appeared by accident, and each one's tags can be counted."""
        indices = self.engine.request("GET", f"/{self.target}-0*,tagwright-write-*/_mapping", expand_wildcards="open")
        assert set(indices) == set(self.application.documents)
        for index in indices.values():
            assert index["mappings"]["properties"]["autotags"]["properties"]["keywords"] == {"type": "keyword"}
