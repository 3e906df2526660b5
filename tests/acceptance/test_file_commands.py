import json
import os
import pty
import subprocess
import sys

import pytest

from support.corpus import corpus, write_lines
from tagwright import Tagger

COMMAND = [sys.executable, "-m", "tagwright"]


def tagwright(*arguments, stdin=None, command=COMMAND):
    return subprocess.run([*command, *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=120)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_train_then_tag_gives_what_python_gives(tmp_path):
    file, model = write_lines(tmp_path / "a.jsonl", corpus()), tmp_path / "topics"
    trained = tagwright("train", file, "--labels", "labels", "--out", model, "--set", "seed=3")
    assert trained.returncode == 0, trained.stderr
    assert "cooking" in trained.stdout
    tagged = rows(tagwright("tag", file, "--model", model, "--scores").stdout)
    details = [row.pop("_scores") for row in tagged]
    expected = Tagger(model=model).tag(corpus())
    assert tagged == [{"id": document["id"]} | tags for document, tags in zip(corpus(), expected, strict=True)]
    assert [row["categories"] for row in tagged] == [document["labels"] for document in corpus()]
    assert [tag["tag"] for tag in details[0]["keywords"]] == tagged[0]["keywords"]


@pytest.mark.parametrize("platform", ["linux", "darwin"], ids=["forked", "spawned"])
def test_workers_keep_the_order_and_a_bad_line_is_reported(platform):
    at_once = (
        "import types, tagwright.tagging.streaming as s; from tagwright.cli.main import main; s.ALONE_SECONDS = 0; "
        f"s.sys = types.SimpleNamespace(platform={platform!r}, modules=()); main()"
    )
    lines = [json.dumps(document) for document in corpus(900)]
    lines.insert(500, "{broken")
    done = tagwright("tag", "-", "--workers", 2, stdin="\n".join(lines), command=[sys.executable, "-c", at_once])
    assert rows(done.stdout) == [{"id": f"d{n}"} | tags for n, tags in enumerate(Tagger().tag(corpus(900)))]
    assert done.returncode == 1
    assert "line 501: Not valid JSON" in done.stderr
    assert "Traceback" not in done.stderr


def test_each_document_from_a_slow_pipe_is_answered_before_the_next():
    with subprocess.Popen([*COMMAND, "tag", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for document in corpus(2):
            print(json.dumps(document), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == document["id"]


def test_a_terminal_gets_a_list_and_no_control_characters_of_the_document(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [corpus(1)[0] | {"id": "x\x1b[2J"}])
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "tag", file], stdout=terminal, check=True, timeout=120)
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert "x\\x1b[2J" in shown
    assert ", ".join(Tagger().tag(corpus(1))[0]["keywords"]) in shown


def test_a_wrong_field_gets_the_candidates_and_no_output(tmp_path):
    (file := tmp_path / "a.csv").write_text("name,notes\nAda,Private matters\n")
    for options in ((), ("--fields", "note")):
        done = tagwright("tag", file, *options)
        assert (done.returncode, done.stdout) == (1, "")
        assert "name, notes" in done.stderr


def test_the_last_error_is_json_under_json_and_never_steers_the_terminal(tmp_path):
    (file := tmp_path / "a.jsonl").write_text(json.dumps({"\x1b[2Jnote": "A text."}))
    plain, as_json = tagwright("tag", file), tagwright("tag", file, "--json")
    assert plain.returncode == as_json.returncode == 1
    assert plain.stderr.startswith("error: No field has") and r"\x1b[2Jnote" in plain.stderr
    (line,) = rows(as_json.stderr)
    assert line["level"] == "error" and "\x1b[2Jnote" in line["message"]
