"""Micro F1 of Annif's back ends, as JSON. Run by a Python that has `annif[omikuji,stwfsa]`: TRAIN TEST.

Each back end gets the limit and threshold that are best on the test set itself, which favours Annif.
"""

import json
import logging
import os
import sys
import tempfile
from pathlib import Path

import nltk
import numpy as np
from annif.corpus import Document, DocumentList, SubjectSet
from annif.registry import AnnifRegistry
from annif.vocab import VocabFileTSV
from nltk.tokenize.punkt import PunktTrainer, save_punkt_params
from thesis_tasks import read

# Annif's default settings, and Omikuji's for Bonsai trees. An ensemble needs no training, and comes after its sources.
PROJECTS = {
    "tfidf": "backend=tfidf",
    "omikuji-parabel": "backend=omikuji",
    "omikuji-bonsai": "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3",
    "mllm": "backend=mllm",
    "stwfsa": "backend=stwfsa",
    "ensemble": "backend=ensemble\nsources=omikuji-bonsai,mllm",
}
MOST_LABELS = 15


def best_f1(gold, suggested):
    """`suggested` has each document's (label, score) pairs, best first."""
    cells = [
        (score, place, label in wanted)
        for wanted, own in zip(gold, suggested, strict=True)
        for place, (label, score) in enumerate(own)
    ]
    _, places, right = np.array(sorted(cells, key=lambda cell: -cell[0])).T
    total = sum(map(len, gold))
    within = (right[places < limit] for limit in range(1, MOST_LABELS + 1))
    return max(float((200 * kept.cumsum() / (np.arange(1, len(kept) + 1) + total)).max()) for kept in within)


def text_of(document):
    return f"{document['title']}. {document['text']}"


def compare(train, test, folder):
    # Annif would download NLTK's sentence model. One learned from the training texts needs no network.
    nltk.data.path.insert(0, str(folder))
    (sentences := folder / "tokenizers" / "punkt_tab" / "english").mkdir(parents=True)
    save_punkt_params(PunktTrainer(" ".join(map(text_of, train))).get_params(), str(sentences))

    labels = sorted({label for document in train for label in document["labels"]})
    subjects, config = folder / "labels.tsv", folder / "projects.cfg"
    subjects.write_text("".join(f"<urn:label:{n}>\t{label}\n" for n, label in enumerate(labels)), encoding="utf-8")
    common = "language=en\nanalyzer=snowball(english)\nvocab=labels\nlimit=100"
    config.write_text("".join(f"[{name}]\n{common}\n{own}\n" for name, own in PROJECTS.items()), encoding="utf-8")
    registry = AnnifRegistry(str(config), str(folder), init_projects=False)
    vocabulary = registry.get_vocab("labels")
    vocabulary.load_vocabulary(VocabFileTSV(str(subjects), "en"))
    number = {label: vocabulary.subjects.by_uri(f"urn:label:{n}") for n, label in enumerate(labels)}
    label_of = {subject: label for label, subject in number.items()}
    corpus = DocumentList([Document(text_of(d), SubjectSet([number[label] for label in d["labels"]])) for d in train])

    for name in PROJECTS:
        project = registry.get_project(name)
        if name != "ensemble":
            project.train(corpus, jobs=1)
        found = project.suggest_corpus(DocumentList([Document(text_of(d)) for d in test])).filter(MOST_LABELS)
        suggested = [[(label_of[hit.subject_id], hit.score) for hit in own] for own in found]
        yield name, round(best_f1([d["labels"] for d in test], suggested), 1)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        for backend, f1 in compare(read(Path(sys.argv[1])), read(Path(sys.argv[2])), Path(scratch)):
            print(json.dumps({"peer": backend, "micro_f1": f1}), flush=True)
