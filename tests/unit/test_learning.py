"""`learn`: the topics and keywords that it finds, and the folder that it writes."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from support.corpus import corpus, write_lines
from support.golden import check_golden
from support.unlabelled import FOOTER, SUBJECTS, collection
from tagwright import Tagger, TagwrightError, Text
from tagwright.cli.main import build
from tagwright.contract import MethodContract
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.digests import file_digest, visible_files
from tagwright.tagging.learning.advice import read_advice
from tagwright.tagging.learning.learner import LearnOptions, learn
from tagwright.tagging.learning.outside_models import chat_naming
from tagwright.tagging.topics.neighbours import neighbour_graph

DOCUMENTS, UNSEEN = collection(), collection(80, seed=1)


def texts(documents):
    return [Text(document["title"], document["text"]) for document in documents]


def tagged(folder, documents):
    return Tagger(folder / "pipeline.toml").tag(documents)


def digests(folder):
    return {name: file_digest(folder / name) for name in visible_files(folder)}


def purity(documents, names, answer):
    """The share of the documents whose name is their answer's commonest, which no two answers may share."""
    counts = {one[answer]: Counter() for one in documents}
    for document, name in zip(documents, names, strict=True):
        counts[document[answer]][name] += 1
    usual = [own.most_common(1)[0] for own in counts.values()]
    return sum(dict(usual).values()) / len(documents)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    learn(texts(DOCUMENTS), out := tmp_path_factory.mktemp("learned"))
    return out


def test_unseen_documents_get_their_subject_first_and_then_their_branch(folder):
    topics = [row["topics"] for row in tagged(folder, UNSEEN)]
    assert purity(UNSEEN, [own[0] for own in topics], "subject") > 0.95
    assert purity(UNSEEN, [own[1] for own in topics], "branch") > 0.9
    assert all(own[1].startswith(f"{own[0]}/") for own in topics)
    assert all(one["subject"] in own[0].lower() for one, own in zip(UNSEEN, topics, strict=True))


def test_a_stored_folder_of_format_1_gives_the_recorded_tags():
    stored = Path(__file__).parent / "stored/learned"
    assert purity(UNSEEN, [row["topics"][0] for row in tagged(stored, UNSEEN)], "subject") > 0.95
    check_golden("learned", Tagger(stored / "pipeline.toml"), trained=False, exact=True)


def test_a_text_can_have_two_topics_or_none(folder):
    both = [{"text": f"{one['text']} {other['text']}"} for one, other in zip(UNSEEN, UNSEEN[2:], strict=False)]
    broad = Counter(sum("/" not in name for name in row["topics"]) for row in tagged(folder, both))
    assert broad[2] > broad[1] and broad.keys() <= {1, 2}
    foreign = "The tenant sued her landlord over the deposit, and the court awarded costs. Ask a clinic."
    assert [row["topics"] for row in tagged(folder, [foreign, FOOTER])] == [[], []]


def test_boilerplate_and_usual_words_go_and_parents_come(folder):
    rows = [row["keywords"] for row in tagged(folder, UNSEEN)]
    assert not {"handbook", "newsletter", "discount code", "weekly update"} & {tag for tags in rows for tag in tags}
    assert all("game" in tags for tags in rows if "puzzle game" in tags) and any("puzzle game" in tags for tags in rows)
    # Only the whole tag is blocked, and only the footer's own use of a word is passed over.
    own = [{"title": "The pilot handbook", "text": "A pilot handbook."}, {"title": "Our newsletter", "text": FOOTER}]
    assert [row["keywords"][0] for row in tagged(folder, own)] == ["pilot handbook", "newsletter"]
    assert read_advice(Pipeline.load(folder / "pipeline.toml").taggers["keywords"]).spellings["nasa"] == "NASA"


def test_spellings_acronyms_and_short_names_become_one_tag(tmp_path):
    more = {
        "heart disease": [
            *["Their care included magnetic resonance imaging (MRI) on day {}."] * 4,
            *["An MRI was made on day {}, and the MRI was clear."] * 8,
            *["A tumour grew for {} days, and the tumour was cut out."] * 4,
            *["A tumor grew for {} days, and the tumor was cut out."] * 8,
        ],
        "space flight": [
            *["In week {} they honoured Yuri Gagarin, and Gagarin waved."] * 12,
            *["In week {} a statue of Gagarin rose, since Gagarin was first."] * 3,
        ],
    }
    documents = [dict(one) for one in DOCUMENTS]
    for subject, sentences in more.items():
        for number, one in enumerate([one for one in documents if one["subject"] == subject][: len(sentences)]):
            one["text"] = f"{sentences[number].format(number + 2)} {one['text']}"
    learn(texts(documents), tmp_path)
    alone = ["An MRI of the aorta.", "A tumour of the aorta.", "A rocket carried Gagarin into orbit."]
    wanted = ["magnetic resonance imaging", "tumor", "yuri gagarin"]
    assert all(tag in row["keywords"] for tag, row in zip(wanted, tagged(tmp_path, alone), strict=True))


def test_the_same_folder_in_any_order_and_with_any_copies(folder, tmp_path):
    shuffled = random.Random(1).sample([*DOCUMENTS, *[DOCUMENTS[0]] * 200, *DOCUMENTS[:50]], 570)
    learn(texts(shuffled), tmp_path)
    assert digests(tmp_path) == digests(folder)


def test_as_many_broad_topics_as_are_asked_for(tmp_path):
    for count in (2, 6):
        assert len(learn(texts(DOCUMENTS), tmp_path, options=LearnOptions(topics=count)).sidebar.topics) == count


def test_a_collection_with_one_subject_still_gets_tags(tmp_path):
    cooking = [one for one in corpus(180) if one["labels"] == ["cooking"]]
    learn(texts(cooking), tmp_path)
    rows = tagged(tmp_path, cooking)
    assert sum(bool(row["topics"]) for row in rows) > 30 and sum(bool(row["keywords"]) for row in rows) > 50


def test_a_mixed_index_is_grouped_by_subject_and_not_by_language(tmp_path):
    german = {
        "game": "Konsole Spieler Rätsel Spielstand Rennen Tastatur Joystick Multiplayer",
        "space flight": "Rakete Umlaufbahn Teleskop Raumfahrt Galaxie Sterne NASA Astronaut",
    }
    chance, others = random.Random(0), []
    for number in range(120):
        subject = list(german)[number % 2]
        words = chance.sample(german[subject].split(), 6)
        text = "Im Jahr {} sprachen wir über {} und {}. Aber {} ist nicht {}, und auch {} gehört zu {}."
        others.append({"title": "", "text": text.format(1800 + number, *words), "subject": subject})
    learn(texts([*DOCUMENTS, *others]), tmp_path)
    both = [*UNSEEN, *others]
    assert purity(both, [row["topics"][0] for row in tagged(tmp_path, both)], "subject") > 0.9


def test_an_encoder_shapes_the_topics_and_tagging_needs_none(tmp_path):
    """This encoder knows that games and baking belong together, which no word shows."""
    side = {one["text"]: one["subject"] in ("game", "baking") for one in DOCUMENTS}

    def encode(given, progress):
        return np.eye(2, dtype=np.float32)[[int(side[text.body]) for text in given]]

    learn(texts(DOCUMENTS), tmp_path, options=LearnOptions(topics=2, encode=encode))
    sides = [{"side": one["subject"] in ("game", "baking")} for one in UNSEEN]
    assert purity(sides, [row["topics"][0] for row in tagged(tmp_path, UNSEEN)], "side") == 1


def test_a_chat_model_names_topics_unless_its_answer_is_no_name(tmp_path):
    class Chat:
        def ask(self, prompts, progress, most_tokens):
            return ['"Home/baking".' if "oven" in one else "I am sorry, but I cannot help with that" for one in prompts]

    learned = learn(texts(DOCUMENTS), tmp_path, options=LearnOptions(rename=chat_naming(Chat())))
    names = [topic.name for topic in learned.topics]
    assert names.count("Home & baking") == 1 and "Heart disease" in names


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (texts(DOCUMENTS[:20] * 10), "at least 50 different documents with text, and there are 20"),
        ([Text("", f"{number} {number + 1}") for number in range(80)], "almost no words in common"),
        ([Text("", f"word{chr(97 + n % 26)}{chr(97 + n // 26)}") for n in range(80)], "almost no words in common"),
    ],
)
def test_documents_that_teach_nothing_are_refused(tmp_path, given, message):
    with pytest.raises(TagwrightError, match=message):
        learn(given, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_files_and_taggers_are_never_overwritten(tmp_path):
    (tmp_path / "topics.csv").write_text("mine")
    with pytest.raises(TagwrightError, match=r"holds topics\.csv"):
        learn(texts(DOCUMENTS), tmp_path)
    with pytest.raises(TagwrightError, match="fills 'topics'"):
        learn(texts(DOCUMENTS), tmp_path / "out", Pipeline.from_dict({"taggers": {"topics": {"method": "rake"}}}))
    assert visible_files(tmp_path) == ["topics.csv"]


def test_the_command_keeps_a_pipelines_other_taggers_and_own_words(tmp_path):
    (tmp_path / "stop.txt").write_text("oven")
    config = '[taggers.keywords]\nblock = "stop.txt"\ntop = 4\n[taggers.phrases]\nmethod = "rake"'
    (tmp_path / "mine.toml").write_text(config)
    source, out = write_lines(tmp_path / "documents.jsonl", DOCUMENTS), tmp_path / "out"
    command = ["learn", str(source), "--out", str(out), "--config", str(tmp_path / "mine.toml")]
    sidebar = json.loads(CliRunner().invoke(build(), [*command, "--json"]).stdout)["sidebar"]
    assert len(sidebar["topics"]) == len(SUBJECTS)
    assert "Heart disease" in CliRunner().invoke(build(), command).stdout
    rows = tagged(out, UNSEEN)
    assert all(row["phrases"] and row["topics"] and len(row["keywords"]) <= 4 for row in rows)
    assert not any("oven" in row["keywords"] for row in rows)


def test_neighbours_are_found_without_comparing_all_pairs():
    chance = np.random.default_rng(0)
    groups = chance.integers(0, 40, 9000)
    vectors = (chance.normal(size=(40, 16))[groups] + 0.2 * chance.normal(size=(9000, 16))).astype(np.float32)
    graph = neighbour_graph(vectors, 5, 0).tocoo()
    assert (groups[graph.row] == groups[graph.col]).mean() > 0.99 and not (graph.row == graph.col).any()
    assert np.allclose(graph.sum(axis=1), 1)


class TestLearnedMethods(MethodContract):
    documents = UNSEEN[:6]

    @pytest.fixture(scope="class", params=["keywords", "topics"])
    @classmethod
    def table(cls, request, folder):
        files = {"model": f"{request.param}-model", "table": f"{request.param}.csv", "boilerplate": "boilerplate.txt"}
        return {key: folder / name for key, name in files.items()}
