"""Have spaCy tag English text, for our own small tagger to learn from: teacher.py SHARED WORDNET WORK"""

import gzip
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import spacy

from training.corpora import synsets, training_set


def texts(shared: Path, wordnet: Path) -> Iterator[str]:
    for name, documents, characters in (("kpcrowd", 449, 6000), ("semeval2017", 493, 3000), ("semeval2010", 243, 7000)):
        yield from (document["text"][:characters] for document in training_set(shared, name)[:documents])
    yield from (f"{paper['title']} {paper['text']}" for paper in training_set(shared, "kp20k-sample")[:1000])
    for part in ("noun", "verb", "adj", "adv"):
        for _, gloss, _ in synsets(wordnet, part):
            yield from (f"{example[0].upper()}{example[1:]}." for example in re.findall(r'"([^"]{15,})"', gloss))


def main(shared: Path, wordnet: Path, work: Path) -> None:
    with gzip.open(str(files("spacy_lookups_data") / "data" / "en_lexeme_prob.json.gz")) as stored:
        (work / "cased.json").write_bytes(stored.read())
    model = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    normal = (unicodedata.normalize("NFKC", text) for text in texts(shared, wordnet))
    with (work / "tagged.jsonl").open("w") as out:
        for document in model.pipe(normal, batch_size=32):
            print(json.dumps([document.text, [(token.idx, token.tag_) for token in document]]), file=out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
