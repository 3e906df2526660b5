"""The server and the proxy, through their real sockets.

tag      POST /tag with one abstract, over a kept-alive connection
facets   GET /search, as the page calls it, on the tagged index that --index names
proxy    bulk indexing through the proxy, against direct indexing plus `tagwright tag` on the same documents
"""

import http.client
import random
import statistics
import subprocess
import time
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

import msgspec
from harness import COMMAND, table, timed, written
from stack import bulk_bodies, corpus, engine_parser, main, percentile


@contextmanager
def connected(services, *command):
    with services.background(*command, "--port", 0) as process:
        process.wait_until(lambda: process.tail(1).startswith("http://"))
        with connection(process.tail(1)) as opened:
            yield opened


def connection(url):
    return closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=300))


def ask(opened, path, body=None):
    """The seconds until the whole answer was read, and the answer."""
    start = time.perf_counter()
    opened.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    reply = opened.getresponse()
    answer = reply.read()
    seconds = time.perf_counter() - start
    assert reply.status in (200, 201), answer[:300]
    return seconds, msgspec.json.decode(answer)


def milliseconds(seconds):
    return [len(seconds), *(f"{1000 * percentile(seconds, share):.1f}" for share in (0.5, 0.95))]


def tag(args, services):
    bodies = [msgspec.json.encode({"documents": [document]}) for document in corpus(args.shared, "abstracts", 1050)]
    with connected(services, "serve") as server:
        seconds = [ask(server, "/tag", body)[0] for body in bodies][50:]
    table(["request", "times", "p50, ms", "p95, ms"], [["`/tag`, one abstract", *milliseconds(seconds)]])


def facets(args, services):
    if not (args.index and args.url):
        raise SystemExit("facets needs --url and --index. `backfill.py scale --keep INDEX` makes such an index.")
    chance = random.Random(0)
    with connected(services, "serve", args.index) as server:

        def page(parameters):
            # Otherwise a repeated selection would be answered from the engine's cache.
            services.engine.request("POST", f"/{args.index}/_cache/clear", request=True)
            return ask(server, f"/search?{urlencode(parameters, doseq=True)}")

        first, front = page({"facet_size": 200})
        # The commonest tags select the most documents, and so take the longest.
        common = [row["tag"] for row in front["facets"]["keywords"]]

        def two_tags():
            one = f"keywords:{chance.choice(common)}"
            return {"tag": [one, f"keywords:{chance.choice(page({'tag': one})[1]['related'])['tag']}"]}

        kinds = {
            "all documents": dict,
            "one tag": lambda: {"tag": f"keywords:{chance.choice(common)}"},
            "two tags": two_tags,
            "all but one tag": lambda: {"not": f"keywords:{chance.choice(common)}"},
            "words": lambda: {"q": chance.choice(common)},
        }
        seconds = {kind: [] for kind in kinds}
        for _ in range(50):
            for kind, selection in kinds.items():
                seconds[kind].append(page(selection())[0])
    # The first rounds warm the engine's compiler.
    seconds = {kind: times[10:] for kind, times in seconds.items()}
    seconds["all of these"] = [time for times in seconds.values() for time in times]
    rows = [[kind, *milliseconds(times)] for kind, times in seconds.items()]
    table([f"a page of facets on {front['total']:,} documents", "times", "p50, ms", "p95, ms"], rows)
    print(f"The very first page took {first:.2f} s.\n")


def proxy(args, services):
    documents = list(corpus(args.shared, "abstracts", args.documents))
    bodies = list(bulk_bodies(documents))
    command = [*COMMAND, "tag", written(args, "documents", documents), "--workers", "1"]

    def load(opened, index):
        ask(opened, f"/{index}/_bulk", bodies[0])
        answers = [ask(opened, f"/{index}/_bulk?filter_path=errors", body) for body in bodies]
        assert not any(answer["errors"] for _, answer in answers)
        return sum(seconds for seconds, _ in answers)

    def tag_file():
        return timed(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))

    rounds = []
    with connection(services.url) as engine, connected(services, "proxy") as through:
        for _ in range(3):
            plain, tagged = services.index(documents[:1]), services.index(documents[:1])
            services.run("init", tagged, "--inline", "--out", services.folder / tagged)
            rounds.append((load(engine, plain), tag_file(), load(through, tagged)))
            services.engine.request("POST", f"/{tagged}/_refresh", wait=120)
            query = {"query": {"exists": {"field": "autotags.keywords"}}}
            assert services.engine.request("POST", f"/{tagged}/_count", query)["count"] > 0.99 * len(documents)
            services.engine.request("DELETE", f"/{plain},{tagged}")
    direct, tagging, proxied = map(statistics.median, zip(*rounds, strict=True))
    row = [f"{len(documents):,}", *(f"{s:.2f}" for s in (direct, tagging, proxied, proxied / (direct + tagging)))]
    table(["abstracts", "direct, s", "`tag`, s", "through the proxy, s", "proxy ÷ (direct + `tag`)"], [row])


if __name__ == "__main__":
    arguments = engine_parser(__doc__, tag, facets, proxy)
    arguments.add_argument("--index", help="facets: a tagged index on --url")
    arguments.add_argument("--documents", type=int, default=50_000, help="proxy: how many to index")
    main(arguments)
