"""Feeds that run their tasks in the test's own process, and documents for them."""

import json
import random
import time
from contextlib import closing

from tagwright import Tagger
from tagwright.engine.rest import quoted
from tagwright.indexing.curate import removal
from tagwright.indexing.feed import upkeep
from tagwright.indexing.feed.catch_up import Backfill
from tagwright.indexing.feed.loop import Feed, FeedOptions
from tagwright.indexing.jobs import preflight
from tagwright.indexing.write.tag_range import tag_range

TOPICS = ["solar panel", "heat pump", "wind turbine", "copper mine", "coral reef", "steam engine", "olive harvest"]


def document(number, **more):
    first, second = random.Random(number).sample(TOPICS, 2)
    text = f"The {first} needs care. A {first} and a {second} were inspected. The {second} was sound."
    return {"title": f"Notes on the {first}", "text": text, **more}


def create(engine, index, shards=1, settings=None, **mappings):
    body = {"settings": {"number_of_shards": shards, "number_of_replicas": 0, **(settings or {})}, "mappings": mappings}
    engine.request("PUT", f"/{index}", body)


def put(engine, index, documents, op="index", refresh=True, **meta):
    """`documents` maps ids to sources, which may be bytes. A number stands for that many made-up ones."""
    if isinstance(documents, int):
        documents = {str(number): document(number) for number in range(documents)}
    lines = b""
    for id, source in documents.items():
        lines += json.dumps({op: {"_id": id, **meta}}).encode() + b"\n"
        lines += (source if isinstance(source, bytes) else json.dumps(source).encode()) + b"\n"
    reply = engine.request("POST", f"/{index}/_bulk", lines, refresh=refresh)
    assert not reply["errors"], reply


def sources(engine, target):
    engine.request("POST", f"/{target}/_refresh")
    hits = engine.request("POST", f"/{target}/_search", {"size": 10000})["hits"]["hits"]
    return {hit["_id"]: hit["_source"] for hit in hits}


def keywords(engine, target):
    return {id: source.get("autotags", {}).get("keywords", []) for id, source in sources(engine, target).items()}


def raw_source(engine, index, id):
    return engine.raw("GET", f"/{index}/_source/{quoted(id)}")


def wrongly_tagged(engine, target, **options):
    found = sources(engine, target)
    assert found
    expected = Tagger(**options).tag(found.values())
    held = [source.get("autotags", {}).get("keywords", []) for source in found.values()]
    return [id for id, tags, right in zip(found, held, expected, strict=True) if tags != right["keywords"]]


def writes(engine, target):
    """A number that any write to the target raises."""
    indices = engine.request("GET", f"/{target}/_stats/docs", level="shards")["indices"].values()
    return sum(copies[0]["seq_no"]["max_seq_no"] + 1 for index in indices for copies in index["shards"].values())


def facet(engine, target, field="autotags.keywords"):
    reply = engine.request(
        "POST", f"/{target}/_search", {"size": 0, "aggs": {"tags": {"terms": {"field": field, "size": 99}}}}
    )
    return {bucket["key"]: bucket["doc_count"] for bucket in reply["aggregations"]["tags"]["buckets"]}


class HereRunner:
    """`perform` can be replaced, to stand between the feed and the task."""

    def __init__(self, engine):
        self.perform = lambda task: tag_range(engine, task)
        self.waiting, self.done = [], []

    def has_room(self, urgent):
        return len(self.waiting) < 2

    def submit(self, task):
        self.waiting.append(task)

    def collect(self, seconds):
        tasks, self.waiting = self.waiting, []
        time.sleep(0 if tasks else min(seconds, 0.05))
        outcomes = [(task, self.perform(task)) for task in tasks]
        self.done += outcomes
        return outcomes


def open_feed(engine, target, *, retag=False, runner=None, settle=0, max_rate=None, during_loads=False, **options):
    planning = {key: options.pop(key) for key in ("like", "external_versions", "ask") if key in options}
    plan = preflight.plan(engine, target, preflight.Choices(**options), may_be_empty=not retag, **planning)
    job = preflight.begin(engine, plan, retag=retag, during_loads=during_loads)
    return closing(Feed(engine, job, target, runner or HereRunner(engine), FeedOptions(settle, max_rate)))


def backfill(engine, target, unfinished=(), **options):
    deadline = time.monotonic() + 120
    with open_feed(engine, target, retag=True, **options) as feed:
        work = Backfill(feed)
        assert work.run(lambda: time.monotonic() > deadline, lambda: None)
    assert sorted(work.unfinished) == sorted(unfinished), work.unfinished
    upkeep.finish(engine, feed.job, 0)
    return feed.counts


def remove(engine, target, keep_tags=False):
    return removal.remove(engine, target, keep_tags=keep_tags, during_loads=False, on_page=lambda counts: None)


def while_tagging(monkeypatch, act):
    """Has the application act once, between a worker's read of a made-up document and its write."""
    pending, scored = [act], Tagger.scored_inputs

    def racing(self, inputs):
        if pending and "inspected" in repr(inputs):
            pending.pop()()
        return scored(self, inputs)

    monkeypatch.setattr(Tagger, "scored_inputs", racing)


def follow(feed, until, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        feed.poll_soon()
        feed.work()
        feed.wait()
        if until():
            return
        assert time.monotonic() < deadline, [index.hold for index in feed.indices]


def follow_for(feed, seconds):
    end = time.monotonic() + seconds
    follow(feed, lambda: time.monotonic() > end)
