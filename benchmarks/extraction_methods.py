"""The papers' extraction methods, on one thread. Each mode prints a Markdown table.

quality  F1@10 of each method's defaults
speed    documents a second, beside the peers
thesis   Shen's three clusterers with each kind of vectors; --vectors adds a file of pretrained ones
li       word-vectors beside Li's baselines, and its recall of absent keywords
yang     weighted-features beside Yang's baselines
bert     F1@10 in floats and in 8-bit integers, and with Zhang's encoder
"""

import json
import tempfile
from pathlib import Path

from harness import beside, main, parser, peer_rows, predictions, rate, written

from tagwright import Tagger
from tagwright.tagging.text.batch import Text
from tagwright.tagging.training import train

PAPERS_RAKE = {"method": "rake", "phrases": "between-stop-words", "repeats": 0}
PAPERS_TEXTRANK = {"method": "textrank", "window": 2, "repeats": 0}
# The thesis gives this mean length for Nguyen's documents, so it read their abstracts.
NGUYEN_WORDS = 164


def documents(args, name, folder="keywords"):
    found = args.score.read(args.shared / "data" / folder / f"{name}.jsonl.gz")
    field = "keywords" if folder == "keywords" else "labels"
    return [document | {"keywords": document[field]} for document in found]


def tagger(**table):
    return Tagger({"fields": ["title", "text"], "taggers": {"keywords": table}})


def f1(args, given, predicted, k=10):
    return args.score.f1_at(k, [document["keywords"] for document in given], predicted)


def gold(args, document):
    """Its keywords that the text holds, and those that it does not."""
    text = f" {args.score.normal(document['title'] + ' ' + document['text'])} "
    keywords = {args.score.normal(keyword) for keyword in document["keywords"]}
    present = {keyword for keyword in keywords if f" {keyword} " in text}
    return present, keywords - present


def matches(args, wanted, predicted):
    return sum(len(own & set(map(args.score.normal, tags))) for own, tags in zip(wanted, predicted, strict=True))


def pooled_f1(args, wanted, predicted):
    """As the papers count: over all documents at once, with precision over the tags that were given."""
    return 200 * matches(args, wanted, predicted) / (sum(map(len, wanted)) + sum(map(len, predicted)))


def trained(args, method, given, **options):
    out = Path(tempfile.mkdtemp(dir=args.scratch))
    texts = [Text(document["title"], document["text"]) for document in given]
    train(method, texts, [document["keywords"] for document in given], out, options)
    return out


def quality(args):
    sets = {name: documents(args, name) for name in ("hulth2003-test", "kdd", "nguyen2007", "wikinews-fr")}
    # The settings were chosen on the other halves.
    sets |= {f"{name}, half": documents(args, name)[1::2] for name in ("sohu-zh", "csl-zh")}
    yield "method", *sets
    for name in ("auto", "tfidf", "textrank", "rake", "cluster", "weighted-features", "ensemble"):
        method = tagger(method=name)
        yield f"`{name}`", *(f1(args, given, predictions(method, given)) for given in sets.values())


def speed(args):
    english = [one for part in ("test", "validation", "train") for one in documents(args, f"hulth2003-{part}")]
    chinese = documents(args, "csl-zh")
    few = english[:120]
    yield "method", "text", "documents a second", "peer", "its rate", "ratio"
    for table, given, peer in (
        ({"method": "tfidf"}, english, "yake-rust"),
        ({"method": "tfidf"}, chinese, "jieba"),
        ({"method": "textrank"}, english, "rapid-textrank"),
        ({"method": "rake"}, english, "rake"),
        ({"method": "cluster"}, english, None),
        ({"method": "weighted-features"}, chinese, None),
        ({"method": "ensemble"}, english, None),
        ({"method": "bert"}, few, "keybert-nouns"),
        ({"method": "bert", "quantise": False}, few, None),
    ):
        theirs = peer and peer_rows(args, "keywords", written(args, "documents", given), peer)
        name = f"`{table['method']}`" + (", floats" if "quantise" in table else "")
        yield name, "csl-zh" if given is chinese else "Hulth", *beside(rate(tagger(**table), given), theirs)


def thesis(args):
    sets = {
        "Hulth": documents(args, "hulth2003-test"),
        "Nguyen": [d | {"text": " ".join(d["text"].split()[:NGUYEN_WORDS])} for d in documents(args, "nguyen2007")],
        "Krapivin": documents(args, "krapivin2009-full")[::2],
    }
    present = {name: [gold(args, document)[0] for document in given] for name, given in sets.items()}
    corpus = documents(args, "hulth2003-train") + documents(args, "kp20k-sample")
    kinds = {"default": {}, **({args.vectors.stem: {"vectors": args.vectors}} if args.vectors else {})}
    for algorithm in ("fasttext", "word2vec"):
        kinds[f"{algorithm}, trained"] = {"vectors": trained(args, "cluster", corpus, algorithm=algorithm)}

    def row(method, numbers=None):
        for name, given in sets.items():
            predicted = predictions(method, given)
            counts[name] = list(map(len, predicted))
            cut = [tags[:n] for tags, n in zip(predicted, numbers[name], strict=True)] if numbers else predicted
            yield f"{pooled_f1(args, present[name], cut):.1f} / {f1(args, given, predicted):.1f}"

    yield "vectors", "clusterer", *sets
    counts, first = {}, {}
    for kind, vectors in kinds.items():
        for clusterer in ("affinity-propagation", "mean-shift", "k-means"):
            method = tagger(method="cluster", clusterer=clusterer, weighted=False, fill=False, top=100, **vectors)
            yield kind, clusterer, *row(method)
            first = first or dict(counts)
    # As in the thesis, a baseline gives as many keywords as there are clusters.
    for name, table in ("TextRank", PAPERS_TEXTRANK), ("RAKE", PAPERS_RAKE), ("`cluster`", {"method": "cluster"}):
        yield name, "", *row(tagger(top=100, **table), first)
    yield "clusters a document", "", *(sum(own) / len(own) for own in first.values())


def li(args):
    papers = documents(args, "kp20k-sample")
    questions = [documents(args, f"stackexchange-{part}", "categories") for part in ("train", "test")]
    yield "set", "method", "F1@10", "F1@10, learned keywords", "absent recall", "absent recall, learned keywords"
    for name, learn, test in ("kp20k-sample", papers[:2500], papers[2500:]), ("stackexchange", *questions):
        model = trained(args, "word-vectors", learn)
        as_in_paper = {"distance": "euclidean", "nearest": 1, "split": True}
        known = {args.score.normal(entry["name"]) for entry in json.loads((model / "keywords.json").read_text())}
        absent = [gold(args, document)[1] for document in test]
        # Li keeps the documents that have several keywords of the set.
        within = [d | {"keywords": [k for k in d["keywords"] if args.score.normal(k) in known]} for d in test]
        rows = [row for row, document in enumerate(within) if len(document["keywords"]) > 1]
        for label, table in (
            ("`word-vectors`", {"model": model}),
            ("as in the paper", {"model": trained(args, "word-vectors", learn, placement="end"), **as_in_paper}),
            ("TextRank", PAPERS_TEXTRANK),
            ("RAKE", PAPERS_RAKE),
        ):
            predicted = predictions(tagger(**table), test)
            learned = f1(args, [within[row] for row in rows], [predicted[row] for row in rows])
            found = 100 * matches(args, absent, predicted)
            reachable = sum(len(own & known) for own in absent)
            yield name, label, f1(args, test, predicted), learned, found / sum(map(len, absent)), found / reachable


def yang(args):
    every = documents(args, "sohu-zh")
    given = every[1::2]
    thesaurus = {"thesaurus": args.shared / "data" / "cilin.txt", "thesaurus_encoding": "gbk"}
    weighted = {"method": "weighted-features"}
    yield "method", "F1@5", "ratio to TF-IDF", "F1@10", "F1@10, whole set"
    baseline = None
    for name, table in (
        ("TF-IDF of single words", {"method": "tfidf", "max_words": 1}),
        ("basic", weighted | {"form": "basic"}),
        ("full as in the paper, Cilin", weighted | thesaurus | {"weighted": False}),
        ("full as in the paper, vectors", weighted | {"weighted": False}),
        ("full, Cilin", weighted | thesaurus),
        ("full, vectors (the default)", weighted),
    ):
        predicted = predictions(tagger(**table), every)
        at_five = f1(args, given, predicted[1::2], 5)
        baseline = baseline or at_five
        yield name, at_five, f"{at_five / baseline:.2f}", f1(args, given, predicted[1::2]), f1(args, every, predicted)


def bert(args):
    english, chinese = documents(args, "hulth2003-test"), documents(args, "csl-zh")[1::2]
    zhang = {"encoder": "google-bert/bert-base-chinese"}
    yield "set", "documents", "settings", "F1@10"
    for name, given, label, table in (
        ("hulth2003-test", english, "default", {}),
        ("hulth2003-test", english, "floats", {"quantise": False}),
        ("kdd", documents(args, "kdd"), "default", {}),
        ("csl-zh", chinese[:100], "default", {}),
        ("csl-zh", chinese[:100], "bert-base-chinese", zhang),
        ("csl-zh", chinese[:100], "bert-base-chinese, two words", zhang | {"min_words": 2, "max_words": 2}),
    ):
        yield name, len(given), label, f1(args, given, predictions(tagger(method="bert", **table), given))


if __name__ == "__main__":
    arguments = parser(__doc__, quality, speed, thesis, li, yang, bert)
    arguments.add_argument("--vectors", type=Path, help="a file of word vectors, for thesis")
    main(arguments)
