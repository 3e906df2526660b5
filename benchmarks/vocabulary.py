"""What a vocabulary of 100,000 terms costs `auto` on abstracts, on one core."""

import random
import re
import time
from collections import Counter

from harness import parsed, parser, table

from tagwright import Tagger

TERMS = 100_000
ROUNDS = 9


def terms_like(documents: list[dict], others: list[dict]) -> list[str]:
    """Authors' keywords, so that many terms do match, filled up with phrases made of the same words."""
    terms = dict.fromkeys(keyword for document in (*documents, *others) for keyword in document["keywords"])
    words = list(Counter(word for term in terms for word in re.findall(r"[a-z]{3,}", term)).elements())
    chance = random.Random(0)
    while len(terms) < TERMS:
        terms[" ".join(chance.choices(words, k=chance.randint(2, 3)))] = None
    return list(terms)


def seconds(tagger: Tagger, documents: list[dict]) -> float:
    started = time.process_time()
    tagger.tag(documents)
    return time.process_time() - started


def costs(args):
    documents, others = (
        args.score.read(args.shared / "data" / "keywords" / f"{name}.jsonl.gz")
        for name in ("krapivin2009-abstracts", "kp20k-sample")
    )
    (path := args.scratch / "terms.txt").write_text("\n".join(terms := terms_like(documents, others)), encoding="utf-8")
    taggers = {
        "none": Tagger(),
        "preferred": Tagger(vocabulary=path),
        "only": Tagger({"taggers": {"keywords": {"vocabulary": path, "vocabulary_only": True}}}),
    }
    # Taking turns, and the best round of each: the first also compiles the vocabulary.
    rounds = [{name: seconds(tagger, documents) for name, tagger in taggers.items()} for _ in range(ROUNDS)]
    known = set(terms)
    for name, tagger in taggers.items():
        best, plain = (min(one[key] for one in rounds) for key in (name, "none"))
        found = sum(tag in known for row in tagger.tag(documents) for tag in row["keywords"]) / len(documents)
        yield name, f"{len(documents) / best:,.0f}", f"{1 - plain / best:.0%}", found


if __name__ == "__main__":
    with parsed(parser(__doc__)) as args:
        table([f"{TERMS:,} terms", "documents a second", "cost", "terms among a document's tags"], costs(args))
