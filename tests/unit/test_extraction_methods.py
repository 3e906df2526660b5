"""The methods that need no encoder, each against its paper's formulas or a slow twin."""

import math

import numpy as np
import pytest
from sklearn.cluster import AffinityPropagation, MeanShift
from sklearn.metrics import adjusted_rand_score

from support.corpus import TOPICS, corpus
from tagwright import Tagger
from tagwright.errors import TagwrightError
from tagwright.tagging.config.settings import MethodSettings
from tagwright.tagging.keywords.support import clusterers
from tagwright.tagging.keywords.support.cilin import Cilin
from tagwright.tagging.keywords.weighted_features import co_occurrence, position_weights
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.text.word_hashes import hash_words
from tagwright.tagging.training import train

NOUNS = ["oven", "galaxy", "referee", "telescope", "stadium", "recipe", "astronaut", "goalkeeper"]
CHINESE = {"title": "火箭发动机", "text": "火箭发动机把卫星送入轨道。卫星拍摄了月球。工程师改进了火箭发动机。"}
CILIN = "Aa01A01= 火箭 导弹\r\nAa01A02# 卫星 月球\r\nAa01B01= 轨道\r\nBa01A01= 工程师 轨道\r\n"


def scored(document, **table):
    return {tag.name: tag.score for tag in Tagger({"taggers": {"k": table}}).scored([document])[0]["k"]}


def trained(method, documents, out, **options):
    texts = [Text(document.get("title", ""), document["text"]) for document in documents]
    return train(method, texts, [document.get("labels", []) for document in documents], out, options).summary


@pytest.mark.parametrize("method", ["tfidf", "textrank", "rake", "cluster"])
def test_english_and_chinese_phrases(method):
    text = "Solar panels charge the battery. We cleaned the solar panels. Write to sales@example.com."
    assert set(scored(text, method=method)) >= {"battery"} and "example" not in str(scored(text, method=method))
    assert next(iter(scored(text, method=method))).startswith("solar panel")
    assert {"火箭发动机", "卫星"} <= set(scored(CHINESE, method=method))
    assert all(" " not in name for name in scored(text, method=method, max_words=1))


def test_tfidf_counts_the_users_corpus(tmp_path):
    trained(
        "tfidf", [{"text": "The telescopes."}] * 8 + [{"text": "The telescope and the oven."}, {"text": "x"}], tmp_path
    )
    text = "The telescope, the oven, the oven, the galaxy."
    expected = {"oven": 2 * math.log(11 / 2), "galaxy": math.log(11), "telescope": math.log(11 / 10)}
    assert scored(text, model=tmp_path) == pytest.approx(
        {word: idf / expected["oven"] for word, idf in expected.items()}
    )


@pytest.mark.parametrize("seed", range(5))
def test_textrank_solves_the_papers_equation(seed):
    words, window = np.random.default_rng(seed).integers(len(NOUNS), size=30), 2 + seed
    weights = np.zeros((len(NOUNS), len(NOUNS)))
    for at, word in enumerate(words):
        for other in words[at + 1 : at + window]:
            weights[word, other] += word != other
    weights += weights.T
    ranks = np.linalg.solve(np.eye(len(NOUNS)) - 0.85 * weights / weights.sum(0).clip(1), np.full(len(NOUNS), 0.15))
    found = scored(", ".join(NOUNS[word] for word in words), method="textrank", window=window, repeats=0)
    assert found == pytest.approx({NOUNS[word]: ranks[word] / ranks.max() for word in words}, abs=2e-3)


def test_rake_divides_degree_by_frequency():
    # "oil" has degree 2 + 3 + 1 in three uses, and "olive" 2 + 3 in two.
    text = "Olive oil, and the olive oil bottle of the oil."
    paper = {"method": "rake", "phrases": "between-stop-words", "repeats": 0}
    assert scored(text, **paper) == pytest.approx({"olive oil bottle": 1, "olive oil": 4.5 / 7.5, "oil": 2 / 7.5})
    assert scored(text, **paper, word_score="degree")["oil"] == pytest.approx(6 / 14)


@pytest.mark.parametrize("seed", range(8))
def test_the_clusterers_agree_with_scikit_learn(seed):
    chance = np.random.default_rng(seed)
    points = np.repeat(chance.normal(size=(5, 8)) * 2, 6, axis=0) + chance.normal(size=(30, 8)) * 0.6
    distances = clusterers.squared_distances(points)
    theirs = AffinityPropagation(damping=0.7, random_state=0).fit(points)
    assert adjusted_rand_score(theirs.labels_, clusterers.affinity_propagation(distances).labels) == 1
    theirs, ours = MeanShift(bandwidth=2.5).fit(points), clusterers.mean_shift(distances, 2.5)
    assert adjusted_rand_score(theirs.labels_, ours.labels) == 1
    assert len(clusterers.mean_shift_to(distances, 5).exemplars) == 5


@pytest.fixture
def two_subjects(tmp_path):
    rows = {"oven": "9 1", "recipe": "9 0", "soup": "9 -1", "galaxy": "1 9", "telescope": "0 9", "comet": "-1 9"}
    (path := tmp_path / "v.txt").write_text("".join(f"{word} {row}\n" for word, row in rows.items()))
    return ", ".join(f"the {word}" for word in rows), {"method": "cluster", "vectors": path}


@pytest.mark.parametrize("clusterer", ["affinity-propagation", "mean-shift", "k-means"])
def test_the_phrase_nearest_each_centre_is_a_keyword(two_subjects, clusterer):
    text, table = two_subjects
    thesis = table | {"clusterer": clusterer, "weighted": False, "fill": False}
    assert list(scored(text, **thesis)) == ["recipe", "telescope"]
    assert list(scored(text + ", the stadium", **thesis)) == ["recipe", "telescope", "stadium"]
    assert list(scored("the oven", **thesis)) == ["oven"]
    assert set(scored("the oven, the red oven", **thesis)) & {"oven", "red oven"}
    assert len(scored(text, **table, clusterer=clusterer)) == 6


def test_the_picture_shows_the_clusters_apart(two_subjects):
    text, table = two_subjects
    method = MethodSettings.model_validate(table | {"weighted": False}).build()
    phrases, points, clusters, keywords = method.picture(text)
    assert [phrase for phrase, chosen in zip(phrases, keywords, strict=True) if chosen] == ["recipe", "telescope"]
    assert clusters == [0, 0, 0, 1, 1, 1]
    assert math.dist(points[1], points[4]) == pytest.approx(9 * math.sqrt(2))
    assert method.picture("").phrases == [] and method.picture("the oven").points == [(0, 0)]


@pytest.mark.parametrize("algorithm", ["fasttext", "word2vec"])
def test_vectors_are_trained_on_the_users_texts(tmp_path, algorithm):
    from tagwright.tagging.embeddings.rows import unit
    from tagwright.tagging.embeddings.vectors import open_vectors

    for out in "ab":
        trained("cluster", corpus(300), tmp_path / out, algorithm=algorithm, dimensions=16, epochs=20)
    assert (tmp_path / "a/vectors.f32").read_bytes() == (tmp_path / "b/vectors.f32").read_bytes()
    oven, recipe, galaxy, unseen = unit(open_vectors(tmp_path / "a").of(["oven", "recipe", "galaxy", "ovenproof"]))
    assert oven @ recipe > oven @ galaxy
    assert unseen.any() == (algorithm == "fasttext")
    with pytest.raises(TagwrightError, match="min_count=1"):
        trained("cluster", [{"text": "The oven and the galaxy."}], tmp_path / "c", algorithm=algorithm)


def test_yangs_position_weights():
    body = "A. B. C.\nA. B. C.\nA. B. C.\nA. B. C."
    table = [0.2, 0.1, 0.05, 0.1, 0.085, 0.03, 0.085, 0.045, 0.01, 0.045, 0.1, 0.05, 0.1]
    assert position_weights(Batch([Text("", "x"), Text("T", body), Text("", "")])).tolist() == [0.1, *table]


def test_yangs_co_occurrence_counts_a_sentence_once():
    assert co_occurrence(np.array([0, 0, 1, 0, 1, 1]), np.array([0, 0, 0, 1, 2, 3])).tolist() == [[1, 0.25], [0.25, 1]]


def test_cilin_distances(tmp_path):
    (path := tmp_path / "cilin.txt").write_bytes(CILIN.encode("gbk"))
    words = hash_words(["火箭", "导弹", "卫星", "月球", "轨道", "工程师", "未知", "其他"])
    distances = Cilin(path, "gbk").distances(words, words)
    assert distances[0] == pytest.approx([0, 0, 0.6, 0.6, 1.25, 10, 10, 10])
    assert (distances[2, 3], distances[4, 5], distances[6, 6], distances[6, 7]) == pytest.approx((0.3, 0, 0, 10))
    assert "火箭" in scored(CHINESE, method="weighted-features", thesaurus=path, thesaurus_encoding="gbk")
    with pytest.raises(TagwrightError, match='thesaurus_encoding = "gbk"'):
        scored(CHINESE, method="weighted-features", thesaurus=path)


@pytest.mark.parametrize(
    "line", ["Aa01A02 # 卫星 月球", "Aa01A02＃卫星，月球", '"Aa01A02#","卫星、月球"', "\ufeffAa01A02# 卫星\u3000月球"]
)
def test_a_cilin_line_as_people_type_it(tmp_path, line):
    (path := tmp_path / "cilin.txt").write_text(f"Aa01A01= 火箭\n{line}", encoding="utf-8")
    distances = Cilin(path, "utf-8").distances(hash_words(["卫星"]), hash_words(["月球", "火箭"]))
    assert distances[0] == pytest.approx([0.3, 0.6])


def test_a_folder_is_no_thesaurus(tmp_path):
    with pytest.raises(TagwrightError, match="Cannot read"):
        scored(CHINESE, method="weighted-features", thesaurus=tmp_path)


def test_yangs_basic_form_and_number_of_keywords():
    basic = {"method": "weighted-features", "form": "basic"}
    once, twice = (scored({"title": title, "text": "The galaxy. The oven."}, **basic) for title in ("", "The oven"))
    # The title adds 0.2 to the 0.1 of a last sentence.
    assert twice["oven"] / twice["galaxy"] == pytest.approx(3 * once["oven"] / once["galaxy"])
    text = ", ".join([*NOUNS, "comet", "soup"])
    for words, expected in (1, 3), (5, 5), (12, 8):
        assert len(scored({"title": "oven " * words, "text": text}, **basic, number="titles")) == expected


@pytest.fixture(scope="module")
def keyword_model(tmp_path_factory):
    names = {"sport": "Ball Games", "cooking": "Cooking", "space": "Space"}
    documents = [d | {"labels": [names[d["labels"][0]], d["keywords"][0], f"rare {d['id']}"]} for d in corpus(300)]
    summary = trained("word-vectors", documents, out := tmp_path_factory.mktemp("li") / "model", dimensions=20)
    assert summary["keywords"] == 3 + sum(map(len, TOPICS.values()))
    return out


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_word_vectors_assigns_keywords_that_the_text_lacks(keyword_model, distance):
    tagger = Tagger({"taggers": {"k": {"model": keyword_model, "distance": distance, "top": 8}}})
    (found,), (unknown,) = (row.values() for row in tagger.scored(["Tennis Players and a referee.", "A submarine."]))
    spellings = {tag.name: tag.spelling for tag in found}
    assert spellings["tennis player"] == "Tennis Players" and spellings["ball game"] == ""
    assert set(spellings) == {*TOPICS["sport"], "ball game"}
    assert unknown == []


def test_lis_split_and_number(keyword_model, tmp_path):
    # 13 of the 24 keywords are phrases.
    text = "The oven, the recipe, the stadium, the referee, the galaxy, the telescope, the oven, the recipe."
    assert sum(" " in name for name in scored(text, model=keyword_model, split=True, top=4)) == 2
    assert len(scored(text, model=keyword_model, number="quarter")) == 2
    with pytest.raises(TagwrightError, match="commonest is on 2"):
        trained("word-vectors", corpus(6), tmp_path)


def test_an_ensemble_is_the_weighted_mean_of_its_members():
    text = corpus(1)[0]
    tfidf, rake = scored(text, method="tfidf", top=30), scored(text, method="rake", top=30)
    members = [{"method": "tfidf", "weight": 3}, "rake"]
    blended = scored(text, method="ensemble", members=members, blend="scores")
    assert blended == pytest.approx({name: (3 * tfidf[name] + rake[name]) / 4 for name in tfidf})
    assert list(scored(text, method="ensemble", members=["rake"])) == list(rake)


def test_an_ensemble_joins_a_label_and_the_same_keyword(tmp_path):
    trained("linear", [d | {"labels": [{"cooking": "Ovens"}.get(d["labels"][0], "Other")]} for d in corpus()], tmp_path)
    found = scored("The oven and the recipe.", method="ensemble", members=[{"model": tmp_path}, "tfidf"])
    assert list(found) == ["Ovens", "recipe"]


@pytest.mark.parametrize(
    "table",
    [
        {"method": "rake", "phrases": "between-stop-words"},
        {"method": "cluster", "clusterer": "k-means", "clusters": 3},
        {"method": "cluster", "clusterer": "mean-shift", "weighted": False},
        {"method": "weighted-features", "number": "titles"},
    ],
    ids=lambda table: " ".join(map(str, table.values())),
)
def test_other_settings_give_the_same_tags_in_any_batch(table):
    tagger = Tagger({"taggers": {"k": table}})
    documents = ["", "the", "oven", "網絡安全。", "网络安全和火箭。", CHINESE, *corpus(5), {"title": "oven"}]
    assert tagger.scored(documents) == [tagger.scored([document])[0] for document in documents]
