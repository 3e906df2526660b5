"""`auto` beside its peers, on one thread. Each mode prints a Markdown table.

quality  F1@10 and split facets on the judge sets; with --peers-python, the fast peers too
facets   split facets on news, posts, reviews and questions
scores   how often a tag is among people's keywords, by its score
trained  a ranker trained on hulth2003-train, scored on hulth2003-test
speed    documents a second, through Tagger and through `tagwright tag`
limits   start-up, one document alone, and the time and memory of a 10 MB text
"""

import bisect
import itertools
import statistics
from functools import partial

import peak
from harness import COMMAND, beside, main, parser, peer_rows, predictions, rate, table, timed, written

from tagwright import Tagger

ENGLISH = ["hulth2003-test", "kdd", "krapivin2009-abstracts", "krapivin2009-full", "nguyen2007"]
CHINESE = ["csl-zh", "sohu-zh"]


def documents(args, name, folder="keywords"):
    """Of a Chinese set, the half that the shipped ranker did not learn from."""
    found = args.score.read(args.shared / "data" / folder / f"{name}.jsonl.gz")
    return found[1::2] if name in CHINESE else found


def measured(args, tagger, given):
    return args.score.keyword_scores([document["keywords"] for document in given], predictions(tagger, given))


def peers(args, name, given, *names):
    return peer_rows(args, "keywords", written(args, name, given), *names)


def command(*arguments):
    seconds, megabytes = peak.measured([*COMMAND, *arguments])
    return seconds, round(megabytes)


def quality(args):
    rows, tagger = [], Tagger()
    for name in [*ENGLISH, "wikinews-fr", *CHINESE]:
        given = documents(args, name)
        ours = measured(args, tagger, given)
        rows.append([name, len(given), *(f"{ours[key]:.1f}" for key in ("f1@5", "f1@10", "split_facets"))])
        for theirs in peers(args, name, given, "jieba" if name in CHINESE else "yake-rust"):
            rows[-1] += [theirs["peer"], theirs["f1@10"], theirs["split_facets"]]
    more = ["peer", "its F1@10", "its split facets, %"] if args.peers_python else []
    table(["set", "documents", "F1@5", "F1@10", "split facets, %", *more], rows)


def facets(args):
    rows, tagger = [], Tagger()
    for name in ("reuters", "20newsgroups", "imdb", "stackexchange", "emotion"):
        given = documents(args, f"{name}-test", "categories")
        rows.append([name, len(given), f"{args.score.split_facets(predictions(tagger, given)):.1f}"])
    table(["set", "documents", "split facets, %"], rows)


def scores(args):
    rows, tagger, edges = [], Tagger(), [0.1, 0.25, 0.5]
    for name in ("kdd", "krapivin2009-abstracts", "csl-zh", "nguyen2007", "wikinews-fr"):
        given, bands = documents(args, name), [[] for _ in range(len(edges) + 1)]
        for document, tags in zip(given, tagger.scored(given), strict=True):
            gold = set(map(args.score.normal, document["keywords"]))
            for tag in tags["keywords"]:
                bands[bisect.bisect(edges, tag.score)].append(args.score.normal(tag.name) in gold)
        rows.append([name, *(f"{statistics.mean(hits):.0%} of {len(hits) / len(given):.1f}" for hits in bands)])
    table(["set", "under 0.1", "0.1 to 0.25", "0.25 to 0.5", "over 0.5"], rows)


def trained(args):
    source, model = args.shared / "data" / "keywords" / "hulth2003-train.jsonl.gz", args.scratch / "ranker"
    seconds, _ = command("train", source, "--labels", "keywords", "--method", "auto", "--out", model)
    given = documents(args, "hulth2003-test")
    figures = (f"{measured(args, tagger, given)['f1@10']:.1f}" for tagger in (Tagger(), Tagger(model=model)))
    table(["shipped, F1@10", "trained, F1@10", "seconds to train"], [[*figures, f"{seconds:.1f}"]])


def speed(args):
    yield "set", "Tagger, a second", "`tag`, a second", "peer", "its rate", "`tag` over peer"
    tagger = Tagger()
    for name, folder, count, rivals in (
        ("krapivin2009-abstracts", "keywords", 100_000, ["rake", "yake-rust"]),
        ("nguyen2007", "keywords", 5000, ["rake", "yake-rust"]),
        ("csl-zh", "keywords", 100_000, ["jieba"]),
        ("20newsgroups-test", "categories", 100_000, ["rake"]),
        ("emotion-train", "categories", 1_000_000, ["rake"]),
    ):
        given = [{"keywords": ["-"]} | document for document in documents(args, name, folder)]
        texts = ({"title": document["title"], "text": document["text"]} for document in itertools.cycle(given))
        seconds, _ = command("tag", written(args, "many", itertools.islice(texts, count)), "--workers", "1")
        in_python = rate(tagger, given)
        for rival in rivals:
            yield name, f"{in_python:,.0f}", *beside(count / seconds, peers(args, name, given, rival))


def limits(args):
    tagger, abstracts = Tagger(), documents(args, "kdd")
    alone = [timed(partial(tagger.tag, [document])) for document in abstracts]
    first = statistics.median(command("tag", written(args, "one", abstracts[:1]))[0] for _ in range(5))
    rows = [
        ["`tag` on one abstract", f"{first:.2f} s"],
        ["one abstract alone", f"{1000 * statistics.median(alone):.2f} ms"],
    ]
    papers = " ".join(document["text"] for name in ENGLISH[3:] for document in documents(args, name))
    for megabytes in (5, 10):
        seconds, memory = command("tag", written(args, "long", [{"text": papers[: megabytes * 1_000_000]}]))
        rows.append([f"`tag` on one text of {megabytes} MB", f"{seconds:.1f} s, {memory} MB"])
    table(["work", "cost"], rows)


if __name__ == "__main__":
    main(parser(__doc__, quality, facets, scores, trained, speed, limits))
