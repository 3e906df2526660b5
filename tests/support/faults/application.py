"""An application that edits and deletes all the while, and remembers what its indices should hold."""

import json
import random
import threading
import time
from collections import Counter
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
    """`documents[index][id]` is the source that was last acknowledged, or None after a delete.

    With `external`, it is three applications that share the ids: one with ordinary versions, one whose external
    versions rise by one, and one that uses `external_gte` and now and then sends its last write again.
    """

    def __init__(self, engine, seed, external=True):
        self.engine = engine
        self._version_types = (None, "external", "external_gte") if external else (None,)
        self._versions = Counter()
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
            held, lines, after, versions = self.documents[index], [], {}, {}
            for id_ in ids:
                self.writes += 1
                change, before, chance = self._text() | {"revision": self.writes}, held.get(id_), self._rng.random()
                meta = {"_id": id_}
                if kind := id_.isdigit() and self._version_types[int(id_) % len(self._version_types)]:
                    # A shrunk index goes on with its parent's versions.
                    key = index.removesuffix("-shrunk"), id_
                    if kind == "external_gte" and before and "price" not in before and chance > 0.7:
                        change = dict(before)
                    else:
                        self._versions[key] += 1
                    versions[id_] = self._versions[key]
                    meta |= {"version": versions[id_], "version_type": kind}
                if before and chance < deletes:
                    after[id_] = None
                    lines += [json.dumps({"delete": meta})]
                elif before and not kind and "price" not in before and chance < 0.6:
                    after[id_] = before | change
                    lines += [json.dumps({"update": meta | {"retry_on_conflict": 5}}), json.dumps({"doc": change})]
                else:
                    after[id_], source = change, json.dumps(change)
                    if change != before and self._rng.random() < 0.2:
                        change["price"] = price = self._rng.choice(DIGITS)
                        source = f'{source[:-1]}, "price": {price}}}'
                    lines += [json.dumps({"index": meta}), source]
            self._bulk(index, "\n".join([*lines, ""]).encode(), after, versions)
            held.update(after)

    def _bulk(self, index, body, after, versions):
        deadline = time.monotonic() + 300
        while True:
            try:
                reply = self.engine.request("POST", f"/{index}/_bulk", body, wait=90, timeout="5s")
                problems = [result for item in reply["items"] for result in item.values() if "error" in result]
                refused = [one["_id"] for one in problems if one["status"] == 409 and one["_id"] in versions]
                for id_ in refused:
                    self._check_repeated(index, id_, after[id_], versions[id_])
                if len(refused) == len(problems):
                    return
            except EngineError as error:
                problems = [error]
            assert time.monotonic() < deadline, f"The application cannot write: {problems[0]}"
            time.sleep(0.2)

    def _check_repeated(self, index, id_, source, version):
        """An external version may be refused only because an earlier try of the same write got through."""
        [found] = self.engine.request("POST", f"/{index}/_mget", {"ids": [id_]})["docs"]
        if "error" in found:
            raise EngineError(str(found["error"]))
        held = (found["_version"], found["_source"]["revision"]) if found["found"] else None
        assert held == (source and (version, source["revision"])), f"{index}/{id_} lost its version {version}: {held}"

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
