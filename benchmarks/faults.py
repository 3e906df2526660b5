"""The long fault suite: seeded faults on real services, while an application edits and deletes.

    python benchmarks/faults.py --faults 200 --seed 1

Half of the faults run on each broker. After each, every live document must have exactly the tags of its final text,
with all its other fields as written, and new documents must get tags within 30 s of the fault's end. The seed fixes
the faults and their order; how they interleave with the work is left to the machine.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.cluster import Cluster
from support.elasticsearch import Elasticsearch
from support.faults import indices, services
from support.faults.trial import RESUME_SECONDS, Outcome, Trial
from tagwright.demo.brokers import RabbitMQ, Redis
from tagwright.errors import TagwrightError

FAULTS: dict[str, Callable[[Trial], None]] = {fault.__name__: fault for fault in (*services.FAULTS, *indices.FAULTS)}
BROKERS = {"redis": Redis, "rabbitmq": RabbitMQ}


def schedule(names: list[str], count: int, rng: random.Random) -> list[str]:
    """Shuffled rounds, so that every fault occurs before any is repeated."""
    return [name for _ in range(count // len(names) + 1) for name in rng.sample(names, len(names))][:count]


def outcomes(options: argparse.Namespace, logs: Path) -> Iterator[tuple[str, str, Outcome | None]]:
    """The broker, the fault, and how it went. After a failure, a new deployment takes the remaining faults."""
    rng = random.Random(options.seed)
    with ExitStack() as servers:
        cluster = servers.enter_context(Cluster(options.engine))
        urls = [node.url for node in cluster.nodes]
        if options.elasticsearch:
            urls = [servers.enter_context(Elasticsearch(urls, options.elasticsearch)).url]
        for leg, broker_name in enumerate(options.brokers):
            waiting = schedule(options.only, len(range(leg, options.faults, len(options.brokers))), rng)
            while waiting:
                target = f"tagwright-test-{broker_name}-{len(waiting)}"
                (folder := logs / target).mkdir()
                with (
                    BROKERS[broker_name]() as broker,
                    Trial(
                        target,
                        cluster,
                        broker,
                        folder,
                        rng.getrandbits(32),
                        urls,
                        options.patience,
                        not options.ordinary,
                    ) as trial,
                ):
                    while waiting:
                        name = waiting.pop(0)
                        try:
                            outcome = trial.inject(FAULTS[name])
                        except (AssertionError, TagwrightError) as error:
                            print(f"{broker_name} {name} FAILED: {error}", file=sys.stderr)
                            yield broker_name, name, None
                            break
                        print(
                            f"{broker_name} {name}: {outcome.resumed:.1f} s, {outcome.correct:.1f} s", file=sys.stderr
                        )
                        yield broker_name, name, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="FAULT")
    parser.add_argument("--brokers", nargs="+", choices=BROKERS, default=list(BROKERS))
    parser.add_argument("--engine", choices=["3.5", "2.19"], default="3.5")
    parser.add_argument("--elasticsearch", metavar="VERSION", help="go through the proxy that answers as this release")
    parser.add_argument("--patience", type=float, default=120, help="seconds until wrong tags count as lost")
    parser.add_argument("--ordinary", action="store_true", help="no external versions, and the conditional write")
    options = parser.parse_args()

    logs = Path(tempfile.mkdtemp(prefix="tagwright-faults-"))
    results: dict[str, list[Outcome | None]] = defaultdict(list)
    for _, name, outcome in outcomes(options, logs):
        results[name].append(outcome)

    print("| fault | runs | failed | resumed late | resumed, median | resumed, worst | all correct, worst |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    rows = {name: results[name] for name in FAULTS if name in results}
    rows["all"] = [run for runs in rows.values() for run in runs]
    for name, runs in rows.items():
        passed = [run for run in runs if run]
        resumed = [run.resumed for run in passed]
        failed, late = len(runs) - len(passed), sum(seconds > RESUME_SECONDS for seconds in resumed)
        times = (statistics.median(resumed), max(resumed), max(run.correct for run in passed)) if passed else ()
        cells = [f"{seconds:.1f} s" for seconds in times] or ["-"] * 3
        print(f"| {name.replace('_', ' ')} | {len(runs)} | {failed} | {late} | {' | '.join(cells)} |")
    if failed or late:
        sys.exit(f"The commands' logs are in {logs}")
    shutil.rmtree(logs)


if __name__ == "__main__":
    main()
