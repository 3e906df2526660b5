"""`train --names`: the file of names, both teachers, and people's labels over theirs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from support.corpus import corpus
from tagwright import Tagger, TagwrightError, locations
from tagwright.cli.main import build
from tagwright.tagging import chat
from tagwright.tagging.categories.teaching.chat_teacher import ChatTeacher
from tagwright.tagging.categories.teaching.names_file import read_names

KEY = "sk-very-secret-key"
NAMES = {"sport": "Games, teams", "home cooking": "Recipes"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'label,description\nsport,"Games, teams"\nhome cooking,Recipes\n'),
        ("a.csv", "label,description\nsport,Games, teams\nhome cooking,Recipes\n"),
        (
            "a.csv",
            "\ufeffOur labels\r\n\r\nId;Description;Label\r\n1;Games, teams;sport\r\n;;\r\n2;Recipes;home cooking",
        ),
        ("a.csv", 'sport,"Games, teams"\nhome cooking,Recipes\n'),
        ("a.txt", "# ours\nsport\tGames, teams\n\nhome  cooking\tRecipes\n"),
        ("a.txt", "sport: Games, teams\nhome cooking: Recipes\n"),
    ],
)
def test_tables_of_names(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_names(str(tmp_path / name)) == NAMES


def test_lists_of_names(tmp_path):
    (path := tmp_path / "names.txt").write_text("Arts, culture\nTopic\nsport\nSport\n")
    assert list(read_names(str(path))) == ["Arts, culture", "Topic", "sport"]
    assert list(read_names("sport, home cooking")) == list(NAMES)
    for content, message in {"sport\n": "names 1 labels", "a\tx\nA\ty\n": "twice", '["a"]': "one label a line"}.items():
        path.write_text(content)
        with pytest.raises(TagwrightError, match=message):
            read_names(str(path))
    with pytest.raises(TagwrightError, match="Cannot read"):
        read_names(str(tmp_path / "missing.csv"))


def taught(folder, documents, *options):
    (folder / "documents.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    words = ["train", folder / "documents.jsonl", "--out", folder / "model", *options]
    return CliRunner().invoke(build(("train",)), list(map(str, words)), catch_exceptions=False).output


def new_labels(folder):
    """For each true label, those that new documents get."""
    new, found = corpus(30, seed=1), {}
    for row, document in zip(Tagger(model=folder / "model").tag(new), new, strict=True):
        found.setdefault(document["labels"][0], set()).update(row["categories"] or [None])
    return found


def test_an_encoder_teaches_from_names_and_peoples_labels_outweigh_it(tmp_path):
    documents = corpus(120)
    printed = taught(tmp_path, documents, "--names", "games,food,astronomy,knitting", "--teacher-documents", 90)
    assert "labelled 90 documents" in printed
    assert "agreement with the teacher, not accuracy" in printed
    assert "knitting (1)" in printed
    assert new_labels(tmp_path) == {"sport": {"games"}, "cooking": {"food"}, "space": {"astronomy"}}

    for document in [one for one in documents if one["labels"] == ["cooking"]][:6]:
        document["ours"] = "Canteen"
    printed = taught(tmp_path, documents, "--names", "games,food,astronomy", "--labels", "ours")
    assert "People labelled 6" in printed
    assert new_labels(tmp_path) == {"sport": {"games"}, "cooking": {"Canteen"}, "space": {"astronomy"}}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.asked.append(body)
            status, text = self.server.answer(body)
        if self.headers["Authorization"] != f"Bearer {KEY}" or self.path != "/v1/chat/completions":
            status = 401
        reply = json.dumps({"choices": [{"message": {"content": text}}]} if status == 200 else {"error": text}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    monkeypatch.setenv(chat.KEY_VARIABLE, KEY)
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(chat, "BACKOFF_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.lock, server.url = [], threading.Lock(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_chat_model_teaches_through_busy_spells_and_a_stopped_run_resumes(endpoint, tmp_path):
    documents = corpus(120)

    def answer(body):
        count, prompt = len(endpoint.asked), body["messages"][0]["content"]
        if count % 7 == 0 or (count > 40 and down):
            return 429 if count % 2 else 503, f"Busy, {KEY}"
        [label] = next(one["labels"] for one in documents if " ".join(one["text"].split()) in prompt)
        if count % 10 == 0:
            return 200, "Perhaps knitting?"
        return 200, json.dumps({"label": "none of these" if label == "space" else label})

    endpoint.answer, down = answer, True
    options = "--names", "sport,cooking", "--teacher", "m", "--teacher-url", endpoint.url, "--teacher-documents", 80
    with pytest.raises(TagwrightError, match="Run the command again") as stopped:
        taught(tmp_path, documents, *options)
    down, first_run = False, len(endpoint.asked)
    printed = taught(tmp_path, documents, *options)
    assert len(endpoint.asked) - first_run < 60
    assert len({body["messages"][0]["content"] for body in endpoint.asked}) == 80
    assert "named no one label" in printed
    assert new_labels(tmp_path) == {"sport": {"sport"}, "cooking": {"cooking"}, "space": {None}}
    stored = [*(tmp_path / "model").iterdir(), *locations.cache("chat").iterdir()]
    assert KEY not in printed + str(stopped.value) + "".join(path.read_text("latin-1") for path in stored)


def test_an_endpoint_that_takes_no_settings_is_asked_without(endpoint):
    endpoint.answer = lambda body: (400, "No") if "max_tokens" in body else (200, "<think>Hm</think> yes")
    assert chat.Chat(endpoint.url, "m", 1).ask(["a", "b", "a"]) == ["yes"] * 3
    assert len(endpoint.asked) == 3


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (401, "Put its key in"),
        (404, "Check the URL"),
        (307, "no chat completion"),
        (400, "refuses every"),
        (200, "Only 0"),
    ],
)
def test_a_wrong_endpoint_or_model_stops_the_run_early(status, message, endpoint, tmp_path):
    endpoint.answer = lambda body: (status, f"I got {KEY}")
    with pytest.raises(TagwrightError, match=message) as stopped:
        taught(tmp_path, corpus(60), "--names", "sport,cooking", "--teacher", "m", "--teacher-url", endpoint.url)
    assert KEY not in str(stopped.value)
    assert len(endpoint.asked) <= 40


def test_a_teacher_with_one_answer_makes_no_model(endpoint, tmp_path):
    endpoint.answer = lambda body: (200, "None of these")
    with pytest.raises(TagwrightError, match="same answer"):
        taught(tmp_path, corpus(30), "--names", "sport,cooking", "--teacher", "m", "--teacher-url", endpoint.url)


def test_answers_are_checked_against_the_labels():
    teacher = ChatTeacher({"politics": "", "gun politics": "", "C++": "code"}, chat.Chat("http://localhost/v1", "m"))
    answers = {
        '```json\n{"label": "Gun Politics"}\n```': 1,
        "**politics**.": 0,
        "The label is gun politics.": 1,
        "c++: code": 2,
        "None": 3,
        '{"label": "office politics"}': -1,
        "politics or C++": -1,
        "It is not politics.": -1,
        "geopolitics": -1,
        "": -1,
    }
    assert {answer: teacher.number_of(answer) for answer in answers} == answers
