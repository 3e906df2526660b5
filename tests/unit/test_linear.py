"""The default classifier's own abilities, and its array code beside slow, obvious twins."""

import hashlib
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from support.labelled import FILLER, labelled_texts
from tagwright import Tagger
from tagwright.errors import TagwrightError
from tagwright.tagging.categories.sparse import label_weights, shortlist, solver
from tagwright.tagging.categories.sparse.postings import Postings
from tagwright.tagging.categories.sparse.term_vectors import KIND_WEIGHTS, SATURATION, TITLE_BONUS, Features
from tagwright.tagging.categories.sparse.terms import MARK, PART, PHRASE, WORD, count_terms, kinds
from tagwright.tagging.categories.support.familiar_words import FamiliarWords
from tagwright.tagging.model_folder import read_manifest
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.training import train


def terms_of(body, title="", triples=False):
    terms = count_terms(Batch([Text(title, body)]), triples)
    return dict(zip(terms.key.tolist(), terms.times.tolist(), strict=True))


def kinds_of(body, triples=False):
    return Counter(kinds(np.array(list(terms_of(body, triples=triples)), np.uint64)).tolist())


def test_terms_are_words_parts_and_phrases():
    assert kinds_of("not so wonderful, not 10!") == {WORD: 3, MARK: 2, PART: 1, PHRASE: 3}
    assert kinds_of("not so wonderful, not 10!", triples=True)[PHRASE] == 4


def test_case_and_plurals_make_no_new_term():
    def words(body):
        return {key for key in terms_of(body) if key % 8 != PART}

    assert words("Cats QUERIES") == words("cat query")
    assert not words("class, virus, its") & words("clas, viru, it")


def test_chinese_words_of_like_meaning_share_terms():
    assert terms_of("医生").keys() & terms_of("护士").keys()
    assert not terms_of("医生").keys() & terms_of("足球").keys()
    assert terms_of("電腦") == terms_of("电脑")


def test_rows_equal_their_slow_twin():
    texts = [Text(text.body[:12], text.body) for text in labelled_texts(60, 2, noise=0.3)[0]]
    features = Features.learn(texts[:30])
    uses = Counter(key for text in texts[:30] for key in terms_of(text.body, text.title))
    rarity = {
        key: (1 + np.log(31 / (1 + count))) * KIND_WEIGHTS[key % 8]
        for key, count in uses.items()
        if count > 1 or key % 8 != PHRASE
    }
    unseen = max(weight for key, weight in rarity.items() if key % 8 == WORD)
    for text, row in zip(texts, features.all_rows(texts).matrix(len(features)).toarray(), strict=True):
        weights = {
            key: (count * (1 + SATURATION) / (count + SATURATION) + TITLE_BONUS * (key in terms_of("", text.title)))
            * rarity.get(key, unseen * KIND_WEIGHTS[key % 8])
            for key, count in terms_of(text.body, text.title).items()
        }
        length = np.linalg.norm([weight for key, weight in weights.items() if key % 8 != PHRASE])
        assert row == pytest.approx([weights.get(key, 0) / length for key in features.keys.tolist()], abs=1e-6)


def test_a_model_in_format_1_still_gets_the_terms_that_it_learned():
    """The digest is that of release 0.2.0."""
    batch = Batch([Text("研究生命的起源", "南京市长江大桥的结构健康监测, with GPS sensors")])
    keys = count_terms(batch, False, terms_format=1).key
    assert hashlib.sha256(keys.tobytes()).hexdigest()[:16] == "9f3bd93d54b59466"
    stored = Features(keys, np.ones(len(keys), np.float32), False, terms_format=1).arrays()
    assert len(Features.from_arrays(stored).commonest(1000, phrases=True).rows(batch).column) == len(keys)
    assert len(Features.from_arrays(stored | {"terms_format": np.array([2])}).rows(batch).column) < len(keys)

    learned = {"hashes": np.unique(batch.script_tokens.hash)}
    learned["scores"] = np.ones(len(learned["hashes"]), np.float32)
    assert FamiliarWords.from_arrays(learned).of(batch).mean.tolist() == [1]


def test_terms_of_another_format_are_refused():
    arrays = Features.learn([Text("", "some words")]).arrays()
    assert len(Features.from_arrays(arrays)) == 3
    with pytest.raises(TagwrightError, match="Train it again"):
        Features.from_arrays(arrays | {"terms_format": np.array([3])})


def test_the_solver_agrees_with_liblinear():
    texts, labels = labelled_texts(300, noise=0.4)
    features = Features.learn(texts)
    rows, wanted = features.all_rows(texts), np.array([own == ["home cooking"] for own in labels])
    ours = solver.Solver(rows, np.arange(300), len(features), cost=1.0)
    terms, weights, bias = ours.machine(np.flatnonzero(wanted), np.flatnonzero(~wanted), 0)
    assert not ours.space.any()

    vectors = rows.matrix(len(features)).toarray()
    yes, no = ((vectors[side] > 0).sum(axis=0) + solver.SMOOTHING for side in (wanted, ~wanted))
    scaled = vectors * (solver.PLAIN_SHARE + abs(np.log(yes / yes.sum() / (no / no.sum()))))
    scaled /= np.sqrt((scaled**2).sum(axis=1).mean())
    theirs = LinearSVC(C=1.0, intercept_scaling=solver.BIAS_SHARE**0.5).fit(scaled, wanted)
    assert vectors[:, terms] @ weights + bias == pytest.approx(theirs.decision_function(scaled), abs=0.1)


def test_the_shortlist_equals_dense_products():
    texts = labelled_texts(20, 2)[0]
    features = Features.learn(texts)
    rows, chance = features.all_rows(texts), np.random.default_rng(0)
    learned = chance.normal(size=(len(features), 100)).astype(np.float16).astype(np.float32)
    learned *= chance.random(learned.shape) < chance.random((len(features), 1))
    stored = Postings.of(csr_array(learned)).filled_out(100)
    bias = np.append(chance.normal(size=49), -np.inf).astype(np.float32)
    no_names = Postings.of(csr_array((1, 150), dtype=np.float32))
    weights = shortlist.Weights(stored, no_names, bias, np.zeros((50, 5), np.float32))
    labels, found = shortlist.shortlist(rows, np.arange(20), weights, 8)
    products = rows.matrix(len(features)) @ learned
    margins = products[:, :50] + bias
    assert (labels == np.argsort(-products[:, 50:] - shortlist.MARGIN_PROMISE * margins)[:, :8]).all()
    listed = np.take_along_axis(margins, labels, axis=1)
    assert found[:, :, shortlist.MARGIN] == pytest.approx(listed, abs=1e-4)
    rivals = np.stack([np.delete(listed, place, axis=1).max(axis=1) for place in range(8)], axis=1)
    assert found[:, :, shortlist.MARGIN_LEAD] == pytest.approx(listed - rivals, abs=1e-4)


def made_up_words(count, chance):
    return list({"".join(chance.choices("bcdfghklmnprtvz", k=7)): 0 for _ in range(count)})


def test_a_rare_label_is_found_by_its_name(tmp_path):
    chance = random.Random(0)
    names = made_up_words(150, chance)
    labels = [chance.sample(names, 2) for _ in range(300)]
    texts = [Text("", " ".join([*chance.sample(FILLER.split(), 5), *own])) for own in labels]
    # The only example of each of these does not hold its name.
    rare = ["pets/guinea-pigs", "machine_learning", "机器学习", "C++"]
    train("linear", texts + [Text("", f"a note {n}") for n in range(4)], labels + [[label] for label in rare], tmp_path)
    documents = ["my Guinea pig", "about machine learning", "我们研究机器学习的方法", "some c++ work", "some c work"]
    found = [row["categories"] for row in Tagger(method="linear", model=tmp_path).tag(documents)]
    assert found[:4] == [[label] for label in rare]
    assert "C++" not in found[4]


def test_thousands_of_labels_fit_in_the_budget_of_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(label_weights, "MOST_WEIGHTS", 20_000)
    chance = random.Random(0)
    words = made_up_words(3000, chance)
    own = [chance.sample(words, 4) for _ in range(1500)]

    def text(label):
        return " ".join(chance.sample(own[label], 3) + chance.sample(words, 4))

    numbers = list(range(1500)) * 3
    train("linear", [Text("", text(n)) for n in numbers], [[f"L{n}"] for n in numbers], tmp_path)
    tagger = Tagger(method="linear", model=tmp_path)
    assert len(tagger.stages["categories"].method.weights.learned.cell) <= 2 * (20_000 + 1500)
    found = tagger.tag([text(n) for n in range(300)])
    assert sum(row["categories"] == [f"L{n}"] for n, row in enumerate(found)) > 270
    assert len(read_manifest(tmp_path).summary["labels"]) == 1500


def test_tagging_loads_no_training_library(tmp_path):
    train("linear", *labelled_texts(40), tmp_path)
    script = (
        "import sys, tagwright; print(tagwright.Tagger(method='linear', model=sys.argv[1]).tag(['oven flour']));"
        "print({'sklearn', 'scipy.sparse', 'scipy.optimize', 'torch'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines() == ["[{'categories': ['home cooking']}]", "set()"]
