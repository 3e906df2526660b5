import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tagwright import Tagger, TagwrightError
from tagwright.tagging.keywords.ranker import evidence as e
from tagwright.tagging.keywords.ranker import learning, priors
from tagwright.tagging.keywords.ranker.lessons import Example, Tagged, fold_priors
from tagwright.tagging.keywords.ranker.model import FILE, SHIPPED, Ranker
from tagwright.tagging.keywords.ranker.network import STRIP, by_candidate, logits
from tagwright.tagging.keywords.ranker.selection import choose
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.training import train

CASES = [json.loads(line) for line in (Path(__file__).parent / "stored/keyword_cases.jsonl").open(encoding="utf-8")]
THINGS = "pump valve boiler turbine gasket sensor cable rotor filter nozzle piston magnet".split()  # noqa: SIM905
PLACES = "cellar attic garage kitchen harbour warehouse".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def tagger():
    return Tagger()


def made_up(rng, sentences):
    def phrase():
        return " ".join(rng.sample(THINGS, rng.randint(1, 3)))

    return Text(phrase(), " ".join(f"The {phrase()} is in the {rng.choice(PLACES)}." for _ in range(sentences)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_cases(tagger, case):
    tags = tagger.tag([case])[0]["keywords"]
    for wanted in case["want"]:
        whole = rf"(?<![^ \u4e00-\u9fff]){re.escape(wanted)}(?![^ \u4e00-\u9fff])"
        assert any(re.search(whole, tag) for tag in tags), (wanted, tags)
    assert not [tag for tag in tags if case.get("empty") or any(re.fullmatch(never, tag) for never in case["never"])]
    assert len(set(tags)) == len(tags)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Los agricultores de Estados Unidos piden sistemas de riego.", {"estados unidos", "sistema de riego"}),
        ("O Ministério da Saúde envia vacinas para São Paulo.", {"ministério da saúde", "são paulo", "vacina"}),
        ("L'intelligenza artificiale entra nelle scuole.", {"intelligenza artificiale", "scuola"}),
        ("De gemeenten bouwen meer sociale huurwoningen.", {"gemeente", "sociale huurwoning"}),
        ("Доля солнечной энергии в России растёт. Солнечная энергия дешевеет.", {"солнечная энергия", "россия"}),
        ("Die Städte fördern den Ausbau der Windkraftanlagen.", {"stadt", "windkraftanlage"}),
        ("東京で電気自動車が発表されました。", {"東京", "電気自動車"}),
        ("서울시는 충전소를 늘린다고 밝혔다.", {"서울시", "충전소"}),
    ],
)
def test_other_languages(tagger, text, wanted):
    assert wanted <= set(tagger.tag([text])[0]["keywords"])


@pytest.mark.parametrize("text", ["Thanks a lot, see you tomorrow!", "It is a good thing, he said in this paper."])
def test_text_about_nothing_gets_no_tags(tagger, text):
    assert tagger.tag([text]) == [{"keywords": []}]


def test_scores_are_the_same_to_the_bit_in_any_batch():
    rng, ranker = random.Random(0), Ranker.load(SHIPPED)
    texts = [made_up(rng, rng.choice([0, 2, 30, 300])) for _ in range(60)]
    texts += [Text(case["title"], case["text"]) for case in CASES]
    rng.shuffle(texts)
    batch = Batch(texts)
    alone = [ranker.logits(own, e.gather(own)) for own in (Batch([text]) for text in texts)]
    assert np.array_equal(ranker.logits(batch, e.gather(batch)), np.concatenate(alone))
    assert ranker.tag(batch, 5) == [ranker.tag(Batch([text]), 20)[0][:5] for text in texts]


def test_the_network_computes_what_matrix_products_do():
    network = Ranker.load(SHIPPED).networks[0]
    features = np.random.default_rng(0).random((5, network.first.shape[1] - 1, STRIP), np.float32)
    expected = learning.forward(network[:3], by_candidate(features, 590))[-1][:, 0]
    assert logits(network, features, 590) == pytest.approx(expected, abs=1e-3)


def test_gradients_match_small_changes_of_the_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in ((4, 6), (3, 5), (1, 4))]
    examples = [Example(rng.normal(size=(size, 5)), np.arange(size) % 2.0, size / 4) for size in (3, 6)]

    def loss():
        total = 0
        for features, targets, weight in examples:
            scores = learning.forward(layers, features)[-1][:, 0]
            total -= weight * (targets / targets.sum()) @ (scores - np.logaddexp.reduce(scores))
        return total / len(examples)

    found = learning.gradients(layers, np.concatenate([example.features for example in examples]), examples)
    for layer, gradient in zip(layers, found, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(gradient[place], abs=1e-3)


def test_evidence_is_what_counting_by_hand_gives():
    rng = random.Random(1)
    batch = Batch([made_up(rng, 12) for _ in range(5)])
    evidence, found, tokens = e.gather(batch), batch.candidates, batch.tokens
    keys = batch.words.key[batch.words.of_token].tolist()
    for row, (candidate, text) in enumerate(zip(evidence.candidate, evidence.text, strict=True)):
        begin, end = tokens.first[text : text + 2]
        starts = found.seen_token[found.seen_candidate == candidate]
        assert evidence.sums[row, e.FIRST] == starts.min() - begin
        assert evidence.sums[row, e.IN_TITLE] == np.count_nonzero(tokens.flags[starts] & f.TITLE)
        assert abs(evidence.uses[starts[0]]) == Counter(keys[begin:end])[keys[starts[0]]]


def test_tags_are_the_best_candidates_less_fragments():
    rng = random.Random(2)
    batch = Batch([made_up(rng, 8) for _ in range(20)])
    evidence = e.gather(batch)
    scores = np.random.default_rng(2).normal(size=len(evidence.candidate)).astype(np.float32)
    found = batch.candidates

    def clashes(one, other):
        first, second = (set(range(found.token[own], found.token[own] + found.length[own])) for own in (one, other))
        words = [{batch.words.key[batch.words.of_token[token]] for token in own} for own in (first, second)]
        short, long = sorted((one, other), key=lambda own: found.length[own])
        if words[0] <= words[1] or words[1] <= words[0]:
            return words[0] == words[1] or bool(first & second and found.count[short] <= found.count[long])
        return bool(first & second) and found.count[one] == found.count[other]

    expected = []
    for text in range(len(batch)):
        own = []
        for row in sorted(range(*evidence.first[text : text + 2]), key=lambda row: -scores[row]):
            if len(own) < 6 and not any(clashes(*evidence.candidate[[row, other]]) for other in own):
                own.append(row)
        expected += own
    assert choose(batch, evidence, scores, 6, 0.0).row.tolist() == expected


def test_a_phrase_does_not_bring_its_parts_along(tagger):
    text = "Tiger Stadium is old. A seating chart of Tiger Stadium is wanted, and the seating chart must be large."
    tags = tagger.tag([text])[0]["keywords"]
    assert sorted(tags[:2]) == ["seating chart", "tiger stadium"]
    assert not {"tiger", "stadium", "seating", "chart", "chart of tiger"} & set(tags)


def test_priors_leave_out_their_own_fold():
    tagged = Tagged([Text("", "The pump is here.")] * 3, [["Pumps"], ["pump"], ["valve"]])
    whole, by_fold = fold_priors((fold, tagged.tallies([fold])) for fold in range(3))

    def counts(table):
        return table.counts[table.known.keys == tagged.keys[0]][0, [priors.SEEN, priors.CHOSEN]].tolist()

    assert [counts(table) for table in (whole, *by_fold[:3])] == [[3, 2], [2, 1], [2, 1], [2, 2]]


def test_a_trained_ranker_takes_on_the_users_style(tagger, tmp_path):
    rng = random.Random(3)
    texts = [made_up(rng, 4) for _ in range(120)]
    labels = [[place for place in PLACES if place in text.body] for text in texts]
    summary = train("auto", texts[:100], labels[:100], tmp_path / "model").summary
    documents = [{"title": text.title, "text": text.body} for text in texts[100:]]

    def places_first(own):
        return sum(tags["keywords"][0] in PLACES for tags in own.tag(documents))

    assert summary["tags_in_text"] == 1
    assert places_first(Tagger(model=tmp_path / "model")) == 20 > 2 * places_first(tagger)


def test_training_on_tags_that_are_not_in_the_text_says_what_to_use(tmp_path):
    with pytest.raises(TagwrightError, match="--method linear"):
        train(
            "auto",
            [Text("", f"The pump {number} is here.") for number in range(30)],
            [["plumbing"]] * 30,
            tmp_path / "m",
        )


@pytest.mark.parametrize("change", [{"format": np.array(99)}, {"english.first": np.zeros((4, 4), np.float32)}])
def test_a_ranker_of_another_format_is_refused(tmp_path, change):
    with np.load(SHIPPED / FILE) as stored:
        np.savez(tmp_path / FILE, **{**stored, **change})
    with pytest.raises(TagwrightError, match="Train it again"):
        Ranker.load(tmp_path)
