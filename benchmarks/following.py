"""`tagwright run` beside an application. Each mode prints a Markdown table.

latency    how long after the settle time tags appear, at 500 writes a second and during a large backfill
idle       what following 200 idle shards costs
conflicts  how often the application has a write refused because of ours
by_query   how often its updates and deletes by query abort, and how many crossings we name
"""

import itertools
import random
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import msgspec
from harness import table
from stack import corpus, cpu_seconds, engine_parser, family, main, percentile

from tagwright.engine.rest import EngineError
from tagwright.indexing.jobs.application import SETTLE_SECONDS


@contextmanager
def following(services, index, *options):
    """Once it has tagged a first document."""
    services.engine.request("PUT", f"/{index}/_doc/first", {"text": "A coral reef."})
    with services.background("run", index, *options) as feed:
        tagged = {"query": {"exists": {"field": "autotags.keywords"}}}
        feed.wait_until(lambda: services.engine.request("POST", f"/{index}/_count", tagged)["count"])
        yield feed


def delays(args, services, index, per_second, seconds):
    """From each sampled write's acknowledgement until a search finds its tags."""
    engine, documents = services.engine, corpus(args.shared, "abstracts", 10**9)
    waiting, found = {}, []

    def write():
        start = time.monotonic()
        for tick in range(seconds * 10):
            time.sleep(max(0, start + tick / 10 - time.monotonic()))
            ids = [f"live-{tick}-{n}" for n in range(per_second // 10)]
            lines = [line for id in ids for line in ({"index": {"_id": id}}, next(documents))]
            engine.request("POST", f"/{index}/_bulk", msgspec.json.Encoder().encode_lines(lines), filter_path="errors")
            waiting[random.choice(ids)] = time.monotonic()

    (writer := threading.Thread(target=write)).start()
    while writer.is_alive() or waiting:
        time.sleep(0.05)
        query = {"bool": {"filter": [{"ids": {"values": list(waiting)}}, {"exists": {"field": "autotags.keywords"}}]}}
        reply = engine.request("POST", f"/{index}/_search", {"query": query, "size": 1000, "_source": False})
        found += [time.monotonic() - waiting.pop(hit["_id"]) for hit in reply["hits"]["hits"]]
    return [f"{percentile(found, share):.2f}" for share in (0.5, 0.95, 1)]


def latency(args, services):
    rows = []
    for name, options in (("local pool", ()), ("Celery", ("--broker", services.redis.url))):
        with ExitStack() as exits:
            if options:
                exits.enter_context(services.workers())
            with following(services, index := services.index(shards=2), *options):
                rows.append((f"500 writes a second, {name}", *delays(args, services, index, 500, 20)))
            index = services.index(corpus(args.shared, "abstracts", 150_000), shards=2)
            with following(services, index, *options):
                rows.append((f"10 a second during a backfill, {name}", *delays(args, services, index, 10, 10)))
                assert services.run("status", index)[1]["pending"], "the backfill ended too soon"
    table([f"seconds to searchable tags, with the settle time of {SETTLE_SECONDS:g}", "p50", "p95", "most"], rows)


def idle(args, services):
    names = [services.index([{"text": "A coral reef."}] * 50, shards=10) for _ in range(20)]
    for name in names:
        services.engine.request("PUT", f"/{name}/_alias/{services.name}-all")
        services.engine.request("PUT", f"/{name}/_settings", {"refresh_interval": "1h"})

    def engine_work():
        stats = services.engine.request("GET", f"/{services.name}-all/_stats/refresh,indexing")["_all"]["primaries"]
        return stats["refresh"]["external_total"], stats["indexing"]["index_total"]

    with services.background("run", f"{services.name}-all") as feed:
        feed.wait_until(lambda: engine_work()[1] == 2000)
        time.sleep(15)
        before, cpu = engine_work(), sum(cpu_seconds(process.pid) for process in family(feed.pid))
        time.sleep(30)
        after, cpu = engine_work(), sum(cpu_seconds(process.pid) for process in family(feed.pid)) - cpu
    table(["share of a core", "refreshes", "writes"], [(f"{cpu / 30:.1%}", after[0] - before[0], after[1] - before[1])])


def refused(request):
    try:
        request()
    except EngineError as error:
        if error.status != 409:
            raise
        return True
    return False


def for_seconds(seconds, action):
    end = time.monotonic() + seconds
    return [action() for _ in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count())]


def conflicts(args, services):
    engine, rng = services.engine, random.Random(0)
    documents = list(corpus(args.shared, "abstracts"))
    rows = []

    def report(name, outcomes):
        rows.append((name, f"{sum(outcomes):,} of {len(outcomes):,}"))

    def update(index, among):
        edit = {"doc": rng.choice(documents)}
        return refused(lambda: engine.request("POST", f"/{index}/_update/{rng.randrange(among)}", edit))

    with following(services, index := services.index(documents[:2000])):
        time.sleep(3)
        report("`_update` on 20 hot documents", for_seconds(10, lambda: update(index, 20)))
        report("`_update` on 2,000 documents", for_seconds(15, lambda: update(index, 2000)))
        for wait in (1, 4):
            created = [engine.request("PUT", f"/{index}/_doc/own-{wait}-{n}", documents[n]) for n in range(50)]
            time.sleep(wait)
            rewrites = [
                (f"/{index}/_doc/{r['_id']}", {"if_seq_no": r["_seq_no"], "if_primary_term": r["_primary_term"]})
                for r in created
            ]
            outcomes = [
                refused(lambda p=path, c=condition: engine.request("PUT", p, documents[0], **c))
                for path, condition in rewrites
            ]
            report(f"a write with the `if_seq_no` of its own write {wait} s before", outcomes)

    table(["the application", "refused with 409"], rows)


def by_query(args, services):
    """Each task covers one document in a hundred, from all over the index, as the erasure of a busy user would."""
    engine, rng, rows = services.engine, random.Random(0), []
    documents = list(corpus(args.shared, "abstracts"))

    def call(index, kind, edits, rest):
        for _ in range(edits):
            engine.request("PUT", f"/{index}/_doc/{rng.randrange(2000)}", rng.choice(documents))
        if edits:
            engine.request("POST", f"/{index}/_refresh")
        time.sleep(rest + rng.random())
        some = {"query": {"function_score": {"random_score": {}, "min_score": 0.99}}}
        return refused(lambda: engine.request("POST", f"/{index}/_{kind}_by_query", some, refresh=True))

    for kind, (name, size, edits, rest) in itertools.product(
        ("delete", "update"),
        [
            ("among edits", 2000, 20, 0),
            ("in a series, during a backfill", args.backlog, 0, 0),
            ("5 s apart, during a backfill", args.backlog, 0, 5),
        ],
    ):
        with following(services, index := services.index(corpus(args.shared, "abstracts", size))) as feed:
            aborted = for_seconds(30, partial(call, index, kind, edits, rest))
            assert edits or services.run("status", index)[1]["pending"], "the backfill ended too soon: raise --backlog"
            named = feed.log.read_text().count("may have crossed")
        rows.append((f"`_{kind}_by_query` {name}", f"{sum(aborted)} of {len(aborted)}", named))
    table(["the application", "aborted", "named in the log"], rows)


if __name__ == "__main__":
    arguments = engine_parser(__doc__, latency, idle, conflicts, by_query)
    arguments.add_argument("--backlog", type=int, default=300_000, help="documents in by_query's backfills")
    main(arguments)
