"""Backfills on a real engine. Each mode prints a Markdown table.

newsgroups  20 Newsgroups through Redis and two workers, and its commonest tags
rate        the local pool and Celery beside the engine's own rate, a rerun, and what a task costs the feed and Redis
scale       rate and memory over a large index in which every document has a word of its own
"""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
import psutil
import redis
from harness import table
from stack import corpus, cpu_seconds, engine_parser, every, family, main

from tagwright.engine.reads import ShardReader
from tagwright.engine.shards import shard_stats
from tagwright.indexing.write.field_mapping import our_mapping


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
    count = args.documents or 200_000

    def fresh(count=count):
        return services.index(corpus(args.shared, "abstracts", count))

    # The engine's JIT compiler needs this long.
    engines_own_seconds(services.engine, fresh(100_000), 100_000, 2)
    seconds = {
        f"the engine alone, {n} client(s)": engines_own_seconds(services.engine, fresh(), count, n) for n in (1, 2)
    }
    seconds["`backfill`, local pool"], _ = services.run("backfill", index := fresh())
    rerun, _ = services.run("backfill", index)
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


if __name__ == "__main__":
    arguments = engine_parser(__doc__, newsgroups, rate, scale)
    arguments.add_argument("--documents", type=int)
    arguments.add_argument("--vocabulary", action="store_true", help="scale: also make those words a --vocabulary")
    arguments.add_argument("--keep", metavar="INDEX", help="scale: leave a tagged copy under this name, with --url")
    main(arguments)
