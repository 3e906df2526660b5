"""What a vocabulary of 100,000 terms costs `auto` on abstracts, on one core."""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from tagwright import Tagger
from tagwright.tagging.files import read_documents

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True, help="The folder that holds data/keywords.")
    folder = parser.parse_args().shared / "data/keywords"
    documents, others = (
        [record.document for record in read_documents(folder / f"{name}.jsonl.gz")]
        for name in ("krapivin2009-abstracts", "kp20k-sample")
    )
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "terms.txt")
        path.write_text("\n".join(terms := terms_like(documents, others)), encoding="utf-8")
        taggers = {
            "none": Tagger(),
            "preferred": Tagger(vocabulary=path),
            "only": Tagger({"taggers": {"keywords": {"vocabulary": path, "vocabulary_only": True}}}),
        }
        # Taking turns, and the best round of each: the first also compiles the vocabulary.
        rounds = [{name: seconds(tagger, documents) for name, tagger in taggers.items()} for _ in range(ROUNDS)]
        known = set(terms)
        print(f"| {TERMS:,} terms | documents a second | cost | terms among a document's tags |\n|---|---|---|---|")
        for name, tagger in taggers.items():
            best, plain = (min(one[key] for one in rounds) for key in (name, "none"))
            found = sum(tag in known for row in tagger.tag(documents) for tag in row["keywords"]) / len(documents)
            print(f"| {name} | {len(documents) / best:,.0f} | {1 - plain / best:.0%} | {found:.1f} |")


if __name__ == "__main__":
    main()
