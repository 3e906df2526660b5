"""Backfills on a real engine. Each mode prints a Markdown table.

newsgroups  20 Newsgroups through Redis and two workers, and its commonest tags
rate        the local pool and Celery beside the engine's own rate, a rerun, and what a task costs the feed and Redis
scale       rate and memory over a large index in which every document has a word of its own
disk        what our field adds to an index on disk, with `_details` in each of its formats
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

import msgspec
import psutil
import redis
from harness import table
from stack import corpus, cpu_seconds, engine_parser, every, family, main

from tagwright.batching import batches
from tagwright.engine.reads import ShardReader
from tagwright.engine.shards import shard_stats
from tagwright.indexing.write.field_mapping import our_mapping
from tagwright.indexing.write.stored import fingerprint, read_stored


def newsgroups(args, services):
    index = services.index(corpus(args.shared, "newsgroups"), shards=2)
    with services.workers():
        seconds, counts = services.run("backfill", index, "--broker", services.redis.url)
    print(f"{counts['tagged']:,} tagged and {counts['unchanged']:,} without tags, in {seconds:.1f} s.\n")
    query = {"size": 0, "aggs": {"tags": {"terms": {"field": "autotags.keywords", "size": 15}}}}
    buckets = services.engine.request("POST", f"/{index}/_search", query)["aggregations"]["tags"]["buckets"]
    table(["tag", "documents"], [(bucket["key"], bucket["doc_count"]) for bucket in buckets])


def engines_own_seconds(engine, index, count, clients):
    """Reads the documents by sequence number and updates each with the same ten tags, with no refresh."""
    engine.request("PUT", f"/{index}/_mapping", our_mapping(["keywords"]))
    tags = msgspec.json.encode({"doc": {"autotags": {"keywords": [f"constant tag {n}" for n in range(10)]}}})
    reader = ShardReader(engine, index, 0, shard_stats(engine, index)[index].shards[0].node, {})

    def update(low):
        hits, _ = reader.page([(low, min(count, low + 2000) - 1)], None, 2000)
        action = b'{"update":{"_id":"%b","if_seq_no":%d,"if_primary_term":%d}}\n%b\n'
        body = b"".join(action % (hit.id.encode(), hit.seq_no, hit.primary_term, tags) for hit in hits)
        assert not engine.request("POST", f"/{index}/_bulk", body, filter_path="errors")["errors"]

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(update, range(0, count, 2000)))
    return time.perf_counter() - start


def rate(args, services):
    count, loaded = args.documents or 200_000, []

    def fresh(count=count):
        """The earlier ones go, so that no run pays for another's merges."""
        while loaded:
            services.engine.request("DELETE", f"/{loaded.pop()}")
        loaded.append(services.index(corpus(args.shared, "abstracts", count)))
        return loaded[0]

    # The engine's JIT compiler needs this long, for each kind of write.
    seconds = {"`backfill`, the node's first": services.run("backfill", fresh())[0]}
    engines_own_seconds(services.engine, fresh(100_000), 100_000, 2)
    for clients in (1, 2):
        seconds[f"the engine alone, {clients} client(s)"] = engines_own_seconds(
            services.engine, fresh(), count, clients
        )
    seconds["`backfill`, local pool"], _ = services.run("backfill", index := fresh())
    rerun, _ = services.run("backfill", index)
    services.run("learn", "--index", index := fresh(), "--out", learned := services.folder / "learned")
    seconds["`backfill` with learned keywords and topics"], _ = services.run("backfill", index, "--config", learned)
    with services.workers():
        index, broker = fresh(), redis.Redis.from_url(services.redis.url)
        before, feed_cpu, start = _broker_figures(broker), [], time.perf_counter()
        with services.background("backfill", index, "--broker", services.redis.url) as feed:

            def watch():
                with suppress(psutil.Error):
                    feed_cpu.append((cpu_seconds(feed.pid), _broker_figures(broker)))

            with every(1, watch):
                assert feed.wait(3600) == 0
                seconds["`backfill`, Celery and Redis"] = time.perf_counter() - start
    table(
        ["", "seconds", "documents a second"], [(name, f"{s:.1f}", f"{count / s:,.0f}") for name, s in seconds.items()]
    )
    # From the fourth second, which leaves start-up out.
    (cpu_from, (tasks_from, redis_from)), (cpu_to, (tasks_to, redis_to)) = feed_cpu[3], feed_cpu[-2]
    tasks = tasks_to - tasks_from
    rows = [
        ("a rerun", f"{rerun:.2f} s"),
        ("tasks", f"{feed_cpu[-1][1][0] - before[0]:.0f}"),
        ("the feed's CPU for a task, polling included", f"{1000 * (cpu_to - cpu_from) / tasks:.1f} ms"),
        ("Redis's CPU for a task", f"{1000 * (redis_to - redis_from) / tasks:.1f} ms"),
    ]
    table(["", ""], rows)


def _broker_figures(broker):
    """Tasks so far, each of which is three messages (itself, its start and its result), and CPU seconds."""
    cpu = broker.info("cpu")
    pushes = broker.info("commandstats").get("cmdstat_lpush", {}).get("calls", 0)
    return pushes / 3, cpu["used_cpu_sys"] + cpu["used_cpu_user"]


def made_up_word(number):
    return "zu" + "".join("bdfgklmnpr"[int(digit)] + "aeiou"[place % 5] for place, digit in enumerate(f"{number:07}"))


def scale(args, services):
    count = args.documents or 1_000_000
    documents = enumerate(corpus(args.shared, "abstracts", count))
    index = services.index(
        (d | {"text": f"{d['text']} It concerns {made_up_word(n)}."} for n, d in documents), shards=2
    )
    options = []
    if args.vocabulary:
        (terms := services.folder / "terms.txt").write_text("\n".join(map(made_up_word, range(count))))
        options = ["--vocabulary", terms]
    samples = []
    with services.background("backfill", index, *options) as feed:

        def watch():
            with suppress(psutil.Error):
                memory = [process.memory_info().rss >> 20 for process in family(feed.pid)]
                stats = services.engine.request("GET", f"/{index}/_stats/indexing")["_all"]["primaries"]["indexing"]
                samples.append((time.perf_counter(), stats["index_total"] - count, memory[0], max(memory[1:] or [0])))

        with every(0.5, watch):
            assert feed.wait(36000) == 0, feed.tail()
    rows = []
    for fifth in range(5):
        part = [sample for sample in samples if fifth * count / 5 < sample[1] < (fifth + 1) * count / 5]
        speed = (part[-1][1] - part[0][1]) / (part[-1][0] - part[0][0])
        rows.append(
            (f"{(fifth + 1) * count // 5:,}", f"{speed:,.0f}", max(s[2] for s in part), max(s[3] for s in part))
        )
    table(["up to document", "documents a second", "feed, MB", "largest worker, MB"], rows)
    print(f"A rerun takes {services.run('backfill', index)[0]:.2f} s.")
    if args.keep:
        services.engine.request("PUT", f"/{index}/_settings", {"index.blocks.write": True})
        services.engine.request("POST", f"/{index}/_clone/{args.keep}", wait=300)


def in_format_1(source):
    stored = read_stored(source)
    taggers = [
        {"name": name, "scores": [tag.score for tag in tags], "spellings": [tag.spelling for tag in tags]}
        for name, tags in stored.tags.items()
    ]
    mark = (stored.fingerprint + fingerprint(stored.fingerprint, "", {}))[:20]
    return {"format": 1, "config": stored.config, "fingerprint": mark, "taggers": taggers}


def disk(args, services):
    engine, count = services.engine, args.documents or 5000
    services.run("backfill", index := services.index(corpus(args.shared, "abstracts", count)), "--settle", "0")
    tagged = [hit["_source"] for hit in engine.request("POST", f"/{index}/_search", {"size": count})["hits"]["hits"]]
    tagged = [source for source in tagged if "autotags" in source]
    shapes = {
        "no tags": lambda source: None,
        "tags alone": lambda source: {"keywords": source["autotags"]["keywords"]},
        "with `_details` in format 1": lambda source: source["autotags"] | {"_details": in_format_1(source)},
        "with `_details` in format 2": lambda source: source["autotags"],
    }
    rows = []
    for name, shape in shapes.items():
        engine.request("PUT", f"/{(copy := f'{index}-copy')}", {"mappings": our_mapping(["keywords"])})
        for part in batches(enumerate(tagged)):
            pairs = (({"index": {"_id": n}}, source | {"autotags": shape(source)}) for n, source in part)
            engine.request("POST", f"/{copy}/_bulk", msgspec.json.Encoder().encode_lines(chain.from_iterable(pairs)))
        for step in ("_refresh", "_forcemerge?max_num_segments=1", "_refresh"):
            engine.request("POST", f"/{copy}/{step}", wait=300)
        segments = engine.request("GET", f"/_cat/segments/{copy}", format="json", bytes="b")
        size = sum(int(one["size"]) for one in segments if one["prirep"] == "p" and one["searchable"] == "true")
        rows.append((name, f"{size / len(tagged):,.0f}"))
        engine.request("DELETE", f"/{copy}")
    table(["", "bytes a document"], rows)


if __name__ == "__main__":
    arguments = engine_parser(__doc__, newsgroups, rate, scale, disk)
    arguments.add_argument("--documents", type=int)
    arguments.add_argument("--vocabulary", action="store_true", help="scale: also make those words a --vocabulary")
    arguments.add_argument("--keep", metavar="INDEX", help="scale: leave a tagged copy under this name, with --url")
    main(arguments)
