"""An application that edits and deletes all the while, and remembers what its indices should hold."""

import json
import random
import threading
import time
from contextlib import contextmanager
from decimal import Decimal

from tagwright import Tagger
from tagwright.demo.stack import SAMPLE
from tagwright.engine.rest import EngineError

IDS = 150
# Numbers that the engine's own `update` would print differently.
DIGITS = ("1.10", "0.12345678901234567890123")
SETTINGS = {
    "number_of_shards": 2,
    "number_of_replicas": 1,
    # Long, so that the feed sees a write in time only if it refreshes by itself.
    "refresh_interval": "10m",
    "unassigned.node_left.delayed_timeout": 0,
}
MAPPINGS = {"properties": {"title": {"type": "text"}, "text": {"type": "text"}, "price": {"type": "keyword"}}}


class Application:
    """`documents[index][id]` is the source that was last acknowledged, or None after a delete."""

    def __init__(self, engine, seed):
        self.engine = engine
        self.documents = {}
        self.writes = 0
        self._rng = random.Random(seed)
        self._sample = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
        self._tagger = Tagger(fields="title,text")
        # Compiles the kernels once, where each worker would otherwise do so against the clock.
        self._tagger.tag(self._sample)
        self._tags = {}
        self._lock = threading.RLock()
        self._left_alone = set()

    def _text(self):
        one, other = self._rng.sample(self._sample, 2)
        # Now and then the text is emptied, which must clear the tags.
        return (
            {"title": one["title"], "text": other["text"]} if self._rng.random() < 0.97 else {"title": "", "text": ""}
        )

    def write(self, index, ids, deletes=0.15):
        """Index, update or delete each document, and repeat that until the engine has acknowledged it."""
        with self._lock:
            held, lines, after = self.documents[index], [], {}
            for id_ in ids:
                self.writes += 1
                change, before, chance = self._text() | {"revision": self.writes}, held.get(id_), self._rng.random()
                if before and chance < deletes:
                    after[id_] = None
                    lines += [json.dumps({"delete": {"_id": id_}})]
                elif before and "price" not in before and chance < 0.6:
                    after[id_] = before | change
                    lines += [json.dumps({"update": {"_id": id_, "retry_on_conflict": 5}}), json.dumps({"doc": change})]
                else:
                    after[id_], source = change, json.dumps(change)
                    if self._rng.random() < 0.2:
                        change["price"] = price = self._rng.choice(DIGITS)
                        source = f'{source[:-1]}, "price": {price}}}'
                    lines += [json.dumps({"index": {"_id": id_}}), source]
            self._bulk(index, "\n".join([*lines, ""]).encode())
            held.update(after)

    def _bulk(self, index, body):
        deadline = time.monotonic() + 300
        while True:
            try:
                reply = self.engine.request("POST", f"/{index}/_bulk", body, wait=90, timeout="5s")
                if not reply["errors"]:
                    return
                problem = next(result for item in reply["items"] for result in item.values() if "error" in result)
            except EngineError as error:
                problem = error
            assert time.monotonic() < deadline, f"The application cannot write: {problem}"
            time.sleep(0.2)

    def edit(self, count, index=None):
        with self._lock:
            if indices := [index] if index else sorted(set(self.documents) - self._left_alone):
                self.write(self._rng.choice(indices), map(str, self._rng.sample(range(IDS), count)))

    def adopt(self, index, documents=()):
        with self._lock:
            self.documents[index] = dict(documents)

    def forget(self, index):
        with self._lock:
            return self.documents.pop(index)

    @contextmanager
    def leaving_alone(self, index):
        """For a fault that closes or replaces one index. The others are written as before."""
        with self._lock:
            self._left_alone.add(index)
        try:
            yield
        finally:
            self._left_alone.remove(index)

    @contextmanager
    def racing(self):
        done, errors = threading.Event(), []

        def race():
            try:
                while not done.wait(0.15):
                    self.edit(6)
            except Exception as error:
                errors.append(error)

        thread = threading.Thread(target=race, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join(30)
        assert not errors and not thread.is_alive(), errors

    def mistagged(self, index, ids=None):
        """Describes each document whose tags are not those of its text. Damage to anything else fails at once."""
        with self._lock:
            held = self.documents[index]
            # A realtime get, because refreshing for a search would do part of the feed's work for it.
            reply = self.engine.raw("POST", f"/{index}/_mget", {"ids": list(ids or held)})
            wrong = []
            for found in json.loads(reply, parse_float=Decimal)["docs"]:
                name, source = f"{index}/{found['_id']}", found.get("_source")
                if "error" in found:
                    wrong.append(f"{name} cannot be read: {found['error']}")
                    continue
                tags = ((source or {}).pop("autotags", None) or {}).get("keywords") or []
                if source and "price" in source:
                    source["price"] = str(source["price"])
                assert source == held[found["_id"]], f"{name} holds {source}, but {held[found['_id']]} was written"
                if source and tags != self._expected(source):
                    wrong.append(f"{name} at _seq_no {found['_seq_no']} has {tags}, not {self._expected(source)}")
            return wrong

    def _expected(self, source):
        key = source["title"], source["text"]
        if key not in self._tags:
            self._tags[key] = self._tagger.tag([source])[0]["keywords"]
        return self._tags[key]
