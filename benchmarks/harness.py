"""What the benchmarks share: one thread, a command line of modes, the scorer, the peers, and Markdown tables."""

from tagwright.threads import use_one_thread_each

# Before any script imports NumPy or PyTorch.
use_one_thread_each()

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import msgspec

from tagwright.batching import batches

COMMAND = [sys.executable, "-m", "tagwright"]
# As the peers are timed.
BATCH = 250


def parser(description, *modes):
    found = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if modes:
        found.add_argument("modes", nargs="+", choices=[mode.__name__ for mode in modes])
    found.add_argument("--shared", type=Path, required=True, help="the folder that holds data/ and bench/")
    found.add_argument("--peers-python", help="a Python that has the peers; without it they are left out")
    found.set_defaults(functions={mode.__name__: mode for mode in modes})
    return found


@contextmanager
def parsed(arguments):
    """The options, with `score` (the scorer's functions) and `scratch` (a folder that goes at the end)."""
    args = arguments.parse_args()
    args.shared = args.shared.resolve()
    args.score = SimpleNamespace(**runpy.run_path(str(args.shared / "bench" / "score.py")))
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch = Path(scratch)
        yield args


def run_modes(args, *context):
    """A mode prints its own tables, or yields one's headings and then its rows."""
    for name in args.modes:
        if rows := args.functions[name](args, *context):
            table(next(rows), rows)


def main(arguments):
    with parsed(arguments) as args:
        run_modes(args)


def table(headings, rows):
    def show(row):
        print(
            "|", " | ".join(f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True
        )

    show(headings)
    show(["---"] * len(headings))
    for row in rows:
        show(row)
    print()


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def predictions(tagger, documents):
    """The tags of a pipeline's one tagger."""
    return [tags for batch in batches(documents, BATCH) for row in tagger.tag(batch) for tags in row.values()]


def rate(tagger, documents):
    """Documents a second. Loading is left out, as it is for the peers."""
    tagger.tag(documents[-20:])
    return len(documents) / timed(lambda: predictions(tagger, documents))


def written(args, name, documents):
    (path := args.scratch / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(documents))
    return path


def peer_rows(args, *command, script=None):
    """What `bench/peers.py`, or another script, prints: a dictionary for each peer."""
    if not args.peers_python:
        return []
    done = subprocess.run(
        [args.peers_python, script or args.shared / "bench" / "peers.py", *command], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def beside(ours, peers):
    """Cells for our rate, the fastest peer, its rate, and the ratio."""
    if not peers:
        return f"{ours:,.0f}", "", "", ""
    fastest = max(peers, key=lambda row: row["docs_per_s"])
    return f"{ours:,.0f}", fastest["peer"], f"{fastest['docs_per_s']:,.0f}", ours / fastest["docs_per_s"]
