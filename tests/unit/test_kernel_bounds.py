"""Kernels check no bounds, so a slip reads other memory in silence. Here they are compiled with the checks."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from support.golden import TEXTS
from tagwright.tagging.text.languages.profiles import LANGUAGES

PIECES = [
    *"aIB1 \n.,-'’@/:&#(%!中タのー。กَ־는ή🎉",
    *(
        "Dr. ",
        "Anna ",
        "Berg ",
        "de ",
        "type ",
        "2 ",
        "mg ",
        "vitro ",
        "ISO ",
        "and ",
        "the ",
        "(AB)",
        "cà phê ",
        "وال",
    ),
    *("s" * 45, "Häusern ", "słonecznej ", "energii "),
]
PROGRAM = """
import json, sys
import numpy as np
from tagwright import Batch, Text
from tagwright.tagging.compute.hashing import Table

try:
    Table(np.zeros(1, np.uint64), np.ones(16, np.int32)).rows(np.ones(1, np.uint64))
    sys.exit("The kernels were compiled without the checks.")
except IndexError:
    pass

from tagwright.tagging.keywords.auto import Auto
from tagwright.tagging.keywords.rake import Rake
from tagwright.tagging.keywords.textrank import TextRank
from tagwright.tagging.categories.sparse.terms import BY_LONGEST_MATCH, count_terms
from tagwright.tagging.categories.sparse.term_vectors import Features
from tagwright.tagging.categories.support.familiar_words import WordCounts

texts = [Text(*row) for row in json.load(sys.stdin)]
methods = [kind(kind.options_type()) for kind in (Auto, Rake, TextRank)]
features = Features.learn(texts[::2], terms_format=BY_LONGEST_MATCH)
familiar = WordCounts.of(texts[::2]).familiar()
# Alone, a text's first and last tokens are also the ends of the arrays.
for batch in (Batch(texts), *(Batch([text]) for text in texts)):
    count_terms(batch, True)
    features.rows(batch)
    familiar.of(batch)
    for method in methods:
        method.tag(batch, 10)
"""


def test_no_kernel_leaves_its_arrays(tmp_path):
    chance = random.Random(0)
    cases = [
        json.loads(line)
        for path in (Path(__file__).parent / "stored").glob("*_cases.jsonl")
        for line in path.open(encoding="utf-8")
    ]
    rows = [[case["title"], case["text"], None] for case in (*TEXTS, *cases)]
    for language in (*LANGUAGES, *["en"] * 20):
        rows += [["", "".join(chance.choices(PIECES, k=chance.randrange(12))).strip(), language] for _ in range(25)]
    # Optimising would take most of the time.
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, input=json.dumps(rows), env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
