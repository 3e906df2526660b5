"""Tagging before indexing: the ingest plugin beside the proxy, and beside indexing with no tags.

load     bulk requests of 2 MB, one after another
single   one abstract a request, over a kept-alive connection

It starts a node with the plugin. With --url, that engine needs the plugin, and --service-port from its tagwright.url.
"""

import statistics
from contextlib import ExitStack, contextmanager

import msgspec
from harness import parsed, run_modes, table
from stack import Stack, bulk_bodies, corpus, engine_parser, percentile
from web import ask, connected, connection

from tagwright.demo.opensearch import OpenSearch
from tagwright.indexing.ingest.attaching import service_problem

WAYS = {"directly, untagged": None, "through the proxy": "--inline", "through the plugin": "--ingest"}
WARM_UP = 500


@contextmanager
def ways(args, services):
    """For each way a connection, and a new index that holds one document."""
    with connection(services.url) as engine, connected(services, "proxy") as proxy:

        def fresh():
            targets = {}
            for way, option in WAYS.items():
                index = services.index(corpus(args.shared, "abstracts", 1))
                if option:
                    services.run("init", index, option, "--out", services.folder / index)
                targets[way] = (proxy if option == "--inline" else engine, index)
            assert not (problem := service_problem(services.engine, index)), problem
            return targets

        yield fresh


def check_and_delete(services, targets):
    for way, (_, index) in targets.items():
        services.engine.request("POST", f"/{index}/_refresh", wait=120)
        tagged = {"query": {"exists": {"field": "autotags.keywords"}}}
        counts = [services.engine.request("POST", f"/{index}/_count", body)["count"] for body in (tagged, None)]
        assert counts[0] >= 0.99 * counts[1] - 1 if WAYS[way] else not counts[0], (way, counts)
        if WAYS[way] == "--ingest":
            services.run("remove", index, "--keep-tags")
        services.engine.request("DELETE", f"/{index}")


def load(args, services):
    bodies = list(bulk_bodies(corpus(args.shared, "abstracts", args.documents)))
    rounds = {way: [] for way in WAYS}
    with ways(args, services) as fresh:
        # The first round warms the engine's compiler.
        for _ in range(1 + args.rounds):
            for way, (opened, index) in (targets := fresh()).items():
                answers = [ask(opened, f"/{index}/_bulk?filter_path=errors", body) for body in bodies]
                assert not any(answer["errors"] for _, answer in answers)
                rounds[way].append(sum(seconds for seconds, _ in answers))
            check_and_delete(services, targets)
    rows = [[way, f"{statistics.median(seconds[1:]):.2f}"] for way, seconds in rounds.items()]
    table([f"{args.documents:,} abstracts, indexed", "seconds"], rows)


def single(args, services):
    seconds = {way: [] for way in WAYS}
    with ways(args, services) as fresh:
        targets = fresh()
        # In turn, so that each way meets the same noise.
        for document in corpus(args.shared, "abstracts", WARM_UP + args.writes):
            for way, (opened, index) in targets.items():
                seconds[way].append(ask(opened, f"/{index}/_doc", msgspec.json.encode(document))[0])
        check_and_delete(services, targets)
    rows = [
        [way, *(f"{1000 * percentile(times[WARM_UP:], share):.2f}" for share in (0.5, 0.95))]
        for way, times in seconds.items()
    ]
    table([f"one of {args.writes:,} abstracts, indexed", "p50, ms", "p95, ms"], rows)


if __name__ == "__main__":
    arguments = engine_parser(__doc__, load, single)
    arguments.add_argument("--service-port", type=int, help="with --url: the port in the nodes' tagwright.url")
    arguments.add_argument("--documents", type=int, default=50_000, help="load: how many to index")
    arguments.add_argument("--rounds", type=int, default=3, help="load: how many rounds to take the median of")
    arguments.add_argument("--writes", type=int, default=2000, help="single: how many to time")
    with parsed(arguments) as args, ExitStack() as exits:
        if args.url and not args.service_port:
            raise SystemExit("--url needs --service-port.")
        node = None if args.url else exits.enter_context(OpenSearch(heap_mb=2048, short_lived=False, plugin=True))
        services = Stack(args.url or node.url, args.scratch, exits)
        service = exits.enter_context(services.background("serve", "--port", args.service_port or node.service_port))
        service.wait_until(lambda: service.tail(1).startswith("http://"))
        run_modes(args, services)
