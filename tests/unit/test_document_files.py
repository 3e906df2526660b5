import csv
import gzip
import io
import json
import random

import pytest

from tagwright import TagwrightError
from tagwright.tagging.formats import lines
from tagwright.tagging.formats.document_files import Reading, read_documents

DOCUMENTS = [{"id": "a", "title": "Café, «one»", "text": 'Say "hi";\nbye'}, {"id": "b", "title": "二", "text": "x"}]
JSON_LINES = "".join(json.dumps(document) + "\n" for document in DOCUMENTS)


def table(rows=DOCUMENTS, header=("id", "title", "text"), **dialect):
    writer = csv.writer(out := io.StringIO(), **dialect)
    writer.writerows([header, *(row.values() for row in rows)])
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, errors=None, **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(tmp_path / name, Reading(**reading), None if errors is None else errors.append))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())),
        ("piped", gzip.compress(JSON_LINES.encode())),
        ("a.txt", "\ufeff\n" + JSON_LINES.replace("\n", "\r\n \r\n")),
        ("a.json", json.dumps(DOCUMENTS)),
        ("a.json", json.dumps(DOCUMENTS, indent=2)),
        ("a.json", "".join(json.dumps(document, indent=2) for document in DOCUMENTS)),
        ("a.jsonl", "".join(json.dumps({"_id": one["id"], "_source": one}) + "\n" for one in DOCUMENTS)),
        ("a.csv", table()),
        ("piped", table()),
        ("A.CSV", "\ufeffsep=;\n" + table(delimiter=";", header=("ID", " Title", "TEXT "))),
        ("a.csv", "Text\nExported today, by hand\n,,\n" + table(quoting=csv.QUOTE_ALL) + ",,\n\n"),
        ("a.csv", table(DOCUMENTS[:1]) + table(DOCUMENTS[1:])),
        ("a.tsv", table(delimiter="\t")),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_every_form_gives_the_same_documents(read, name, content):
    assert [(record.id, record.document) for record in read(name, content)] == [(one["id"], one) for one in DOCUMENTS]


def test_any_table_that_the_csv_module_writes_reads_back(read):
    chance = random.Random(0)
    for _ in range(100):
        cells = ["x" + "".join(chance.choices('ab ,;|\t"\n字', k=chance.randrange(9))) + "y" for _ in range(9)]
        rows = [dict(zip(("id", "title", "text"), cells[n : n + 3], strict=True)) for n in (0, 3, 6)]
        assert [record.document for record in read("a.csv", table(rows, delimiter=chance.choice(",;\t|")))] == rows


def test_plain_text_is_one_document_unless_lines_are_asked_for(read):
    assert [record.document for record in read("a.txt", "One, two.\n\n[3]\n")] == ["One, two.\n\n[3]\n"]
    assert [(one.id, one.document) for one in read("a.txt", "a\n\nb", format="lines")] == [(1, "a"), (2, "b")]
    assert read("a.jsonl", "") == []


def test_ids_keep_their_type_or_are_positions(read):
    content = '{"id": 0}\n\n{"text": "x"}\n{"id": 123456789012345678901234}\n{"_id": "k", "n": NaN, "t": "\\ud800"}'
    assert [record.id for record in read("a.jsonl", content)] == [0, 2, 123456789012345678901234, "k"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"id": "a"}\n{"id": \n{"id": "b"}', "line 2: Not valid JSON"),
        ("a.jsonl", b'{"id": "a"}\n[1]\n{"id": "b"}', r"line 2: \[1\] is not a JSON object"),
        ("a.jsonl", b'{"id": "a"}\n{"id": "\xe9"}\n{"id": "b"}', "line 2: The text is not UTF-8"),
        ("a.jsonl", b'{"id": "a"}\n' + b"[" * 100_000 + b'\n{"id": "b"}', "line 2: The JSON nests too deeply"),
        ("a.csv", b'id,text\na,"x\ny"\nc,"open\nb,"z"\n', "line 4: A quote is out of place"),
        ("a.csv", b"id,text\na,x\nc,one, two\nb,z\n", "line 3: 3 cells stand under 2 headings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_costs_only_itself(read, name, content, message):
    errors = []
    assert [record.id for record in read(name, content, errors)] == ["a", "b"]
    assert len(errors) == 1
    with pytest.raises(TagwrightError, match=message):
        read(name, content)


def test_quotes_in_unquoted_tsv_are_text(read):
    records = read("a.tsv", 'id\ttext\n1\t"Hi" she said\n2\t"open\n3\tx\n')
    assert [record.document["text"] for record in records] == ['"Hi" she said', '"open', "x"]


def test_cells_of_tags(read):
    content = "text,Tags\nx,a;b\nx,a|b\nx,\"['a', 'b']\"\n"
    assert [one.document["tags"] for one in read("a.csv", content, tag_fields=("tags",))] == [["a", "b"]] * 3
    with pytest.raises(TagwrightError, match="--separator"):
        read("a.csv", commas := 'text,tags\nx,"a,b"', tag_fields=("tags",))
    for separator, tags in ((",", ["a", "b"]), ("none", ["a,b"])):
        assert read("a.csv", commas, tag_fields=("tags",), separator=separator)[0].document["tags"] == tags


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (JSON_LINES.encode("utf-16"), "not UTF-8"),
        (gzip.compress(JSON_LINES.encode())[:-9], "damaged gzip"),
        (gzip.compress(b"x" * 5000), "line of over 1,000"),
    ],
    ids=["utf-16", "cut short", "long line"],
)
def test_an_unreadable_file_is_refused(read, monkeypatch, content, message):
    monkeypatch.setattr(lines, "MAX_LINE_CHARS", 1000)
    with pytest.raises(TagwrightError, match=message):
        read("a.jsonl", content, [])


def test_a_closing_code_fence_is_no_row(tmp_path):
    (path := tmp_path / "pasted.csv").write_text("```csv\nid,text\n7,Heat pumps\n```\n")
    assert [record.id for record in read_documents(path)] == ["7"]


@pytest.mark.parametrize(
    "rows",
    [
        [["1", "A", '"Big screens'], ["2", "B", "plain"], ["3", "C", 'a monitor of 27"'], ["4", "D", "x"]],
        [["1", '"Big', "x"], ["2", "B"], ["3", '27"', "y"]],
        [["1", '"Big', '27"'], ["2", "B", "x"]],
    ],
)
def test_stray_quotes_in_tsv_swallow_no_row_or_cell(read, rows):
    content = "".join("\t".join(row) + "\n" for row in [["id", "title", "text"], *rows])
    assert [list(record.document.values()) for record in read("a.tsv", content)] == rows


@pytest.mark.parametrize("name", ["a.md", "a.txt", "piped"])
@pytest.mark.parametrize("rest", ["", "\nThat is the order, in English, of words.\n", "is the order.\nIt varies.\n"])
def test_prose_that_begins_like_a_header_is_one_document(read, name, rest):
    content = f"Subject, verb, object\n{rest}"
    assert [record.document for record in read(name, content)] == [content]
