"""`tagwright learn` beside `auto` and the topic libraries. Each mode prints a Markdown table.

topics    subject_f1 on the sample, and on documents that were not in it
encoder   the same with all-MiniLM-L6-v2's vectors added
keywords  the facet measures and F1@10 of the fitted keywords, and of `auto`
languages topics in Chinese, in German, and in an index that is half English and half German
scale     time and memory for 50,000 texts on two cores; with --peers-python, BERTopic on 5,000 abstracts
speed     tagging with keywords and topics on one core; with --peers-python, rake-nltk too
"""

import itertools
import runpy
import statistics
import sys
from functools import cache

import peak
from harness import COMMAND, beside, main, parser, peer_rows, rate, written

from tagwright import Tagger
from tagwright.batching import batches
from tagwright.tagging.documents import read_text
from tagwright.tagging.embeddings.hub import ENGLISH_MODEL
from tagwright.tagging.learning.learner import LearnOptions, learn
from tagwright.tagging.learning.outside_models import encoding

# The best of BERTopic, NMF and LSA with k-means, from bench/topic_peers.py. They repeat exactly.
BEST_PEER = {"20newsgroups-test": 59.8, "reuters-test": 35.6, "stackexchange-test": 25.2, "debian-packages": 33.9}
WITH_KEYWORDS = ("kdd", "krapivin2009-abstracts")
ABSTRACTS = ("krapivin2009-abstracts", "kp20k-sample")


def documents(args, name):
    return args.score.read(next((args.shared / "data").glob(f"*/{name}.jsonl.gz")))


@cache
def scorer(shared):
    sys.path.insert(0, str(shared / "bench"))
    return runpy.run_path(str(shared / "bench" / "facets.py"))["facet_scores"]


def learned(args, name, given, options=None):
    """A tagger that has learned from the documents' text alone."""
    if not (args.scratch / name).exists():
        learn([read_text(document, ("title", "text")) for document in given], args.scratch / name, None, options)
    return Tagger(args.scratch / name / "pipeline.toml", fields="title,text")


def measured(args, tagger, given, field):
    gold = [document.get("keywords") or document["labels"] for document in given]
    tags = [row[field] for batch in batches(given, 1000) for row in tagger.tag(batch)]
    return scorer(args.shared)(gold, tags) | {"f1@10": args.score.f1_at(10, gold, tags)}


def topics(args):
    yield "set", "subject_f1", "best peer", "ratio", "learned on half: that half", "the other half"
    ratios = []
    for name, peer in BEST_PEER.items():
        given = documents(args, name)
        ours, half = measured(args, learned(args, name, given), given, "topics"), learned(args, f"{name}-2", given[::2])
        halves = (measured(args, half, given[start::2], "topics")["subject_f1"] for start in (0, 1))
        ratios.append(ours["subject_f1"] / peer)
        yield name, ours["subject_f1"], peer, f"{ratios[-1]:.2f}", *halves
    yield "mean", "", "", f"{statistics.mean(ratios):.2f}", "", ""


def encoder(args):
    yield "set", "subject_f1", "ratio to the best peer"
    options = LearnOptions(encode=encoding(ENGLISH_MODEL))
    for name, peer in BEST_PEER.items():
        given = documents(args, name)
        ours = measured(args, learned(args, f"{name}-encoded", given, options), given, "topics")["subject_f1"]
        yield name, ours, f"{ours / peer:.2f}"


def keywords(args):
    measures = "subject_f1", "dead_ends", "sidebar_f1", "f1@10"
    yield "set", *(f"{measure}: auto, fitted" for measure in measures)
    for name in (*BEST_PEER, *WITH_KEYWORDS):
        given = documents(args, name)
        both = [measured(args, tagger, given, "keywords") for tagger in (Tagger(), learned(args, name, given))]
        yield name, *(", ".join(f"{scores[measure]:.1f}" for scores in both) for measure in measures)


def languages(args):
    yield "documents", "subject_f1", "nmi", "broad topics with a quarter of each language"
    english = documents(args, "debian-packages")
    german = [one | {"title": one["title_de"], "text": one["text_de"]} for one in english]
    mixed = [pair[number % 2] for number, pair in enumerate(zip(english, german, strict=True))]
    for name, given in (("csl-zh-train", documents(args, "csl-zh-train")), ("German", german), ("mixed", mixed)):
        tagger, shared = learned(args, name, given), ""
        if given is mixed:
            sides = {}
            for number, row in enumerate(tagger.tag(given)):
                for topic in row["topics"][:1]:
                    sides.setdefault(topic, []).append(number % 2)
            shared = f"{sum(0.25 <= statistics.mean(own) <= 0.75 for own in sides.values())} of {len(sides)}"
        scores = measured(args, tagger, given, "topics")
        yield name, scores["subject_f1"], scores["nmi"], shared


def scale(args):
    yield "work", "seconds", "MB", "BERTopic, seconds"
    abstracts = [one | {"labels": ["-"]} for name in ABSTRACTS for one in documents(args, name)][:5000]
    others = (one for name in ("imdb-train", "imdb-test", "20newsgroups-train") for one in documents(args, name))
    many = [*abstracts, *itertools.islice(others, 45_000)]
    for name, given in (("50,000 abstracts, reviews and posts", many), ("5,000 abstracts", abstracts)):
        path = written(args, "sample", given)
        # The harness asks for one thread, and `learn` may have two.
        two = ["env", "OMP_NUM_THREADS=2", "OPENBLAS_NUM_THREADS=2", "taskset", "-c", "0,1"]
        seconds, megabytes = peak.measured([*two, *COMMAND, "learn", path, "--out", args.scratch / f"{len(given)}"])
        peers = given is abstracts and peer_rows(args, path, "bertopic", script=args.shared / "bench/topic_peers.py")
        yield name, seconds, round(megabytes), len(given) / peers[0]["docs_per_s"] if peers else ""


def speed(args):
    yield "set", "Tagger, a second", "`tag`, a second", "peer", "its rate", "`tag` over peer"
    for name in ("krapivin2009-abstracts", "20newsgroups-test"):
        given, count = [{"keywords": ["-"]} | document for document in documents(args, name)], 100_000
        tagger = learned(args, name, given)
        texts = ({"title": document["title"], "text": document["text"]} for document in itertools.cycle(given))
        many, config = written(args, "many", itertools.islice(texts, count)), args.scratch / name / "pipeline.toml"
        seconds, _ = peak.measured([*COMMAND, "tag", many, "--config", config, "--workers", "1"])
        peers = peer_rows(args, "keywords", written(args, name, given), "rake")
        yield name, f"{rate(tagger, given):,.0f}", *beside(count / seconds, peers)


if __name__ == "__main__":
    main(parser(__doc__, topics, encoder, keywords, languages, scale, speed))
