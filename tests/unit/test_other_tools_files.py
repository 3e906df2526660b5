"""Vocabularies, word lists and corpora as other tools write them, and folders of pages."""

import json

import pytest

from tagwright import Tagger, TagwrightError
from tagwright.tagging.formats.document_files import Reading, own_labels, read_documents
from tagwright.tagging.method import Tag
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.vocabulary.word_lists import read_aliases, read_words

SHOP = "This dog bed suits large breeds. Order it with a cat toy."
IPTC = """Topic list last updated 2026-01-05,,,,,
NewsCode-URI,RetiredDate,Name (ar),Name (de),Name (en-GB),Definition (en-GB)
http://example.org/t/1,,بطالة,Arbeitslosigkeit,unemployment,Being out of work
http://example.org/t/2,2020-03-01,تضخم,Inflation,inflation,Rising prices
"""
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<#p> s:prefLabel "Pets" ; s:narrower <#d>, <#t> ; s:broader <#b> .
<#d> s:prefLabel "Dogs" . <#t> s:prefLabel "Cat Toys" .
<#b> s:prefLabel "Dog Beds" ; s:broader <#d> .
"""


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    return write


def terms(text, vocabulary, **table):
    return Tagger({"taggers": {"k": {"vocabulary": vocabulary, "vocabulary_only": True} | table}}).tag([text])[0]["k"]


def documents(path, **reading):
    return [(record.id, record.document) for record in read_documents(path, Reading(**reading))]


def test_iptc_headings_name_a_language_and_retired_terms_are_left_out(write):
    path, text = write("topics.csv", IPTC), "The bank fears inflation more than unemployment."
    assert terms(text, path) == ["unemployment"]
    assert terms(text, path, vocabulary_language="German") == ["Arbeitslosigkeit"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# Shop\n1 - Pets\n3 - Pets > Dogs > Dog Beds\n5 - Pets > Cat Toys\n6 - Food, Drink > Tea, Coffee"),
        ("a.txt", "Pets/Dogs/Dog Beds\nPets/Cat Toys\n"),
        ("a.csv", "id,term\n1,Pets > Dogs > Dog Beds\n2,Pets > Cat Toys\n"),
        ("a.csv", "id,term,parent id\n1,Pets,\n2,Dogs,1\n3,Dog Beds,2\n4,Cat Toys,Pets\n"),
        ("a.ttl", SKOS),
    ],
    ids=["google", "slashes", "paths in a table", "parent column", "skos with a loop"],
)
def test_a_hierarchy_gives_its_terms_and_on_request_their_parents(write, name, content):
    path = write(name, content)
    assert set(terms(SHOP, path)) == {"Dog Beds", "Cat Toys"}
    assert terms("A new dog bed", path, vocabulary_parents=True) == ["Dog Beds", "Dogs", "Pets"]
    assert terms("A new dog bed", path, vocabulary_parents=True, block=["dogs"]) == ["Dog Beds", "Pets"]


def test_a_slash_in_a_few_terms_makes_no_path(write):
    path = write("a.txt", "TCP/IP\nCI/CD\nKubernetes\n")
    assert terms("We run CI/CD", path) == ["CI/CD"]
    with pytest.raises(TagwrightError, match="has a parent"):
        terms("", path, vocabulary_parents=True)


def test_a_label_that_is_a_uri_is_written_as_its_term(write):
    table = {"vocabulary": write("a.tsv", "<http://example.org/s/1>\tBaking\n"), "prefer": "own"}
    [stage] = Tagger({"taggers": {"k": table}}).stages.values()
    rows = stage.words.apply_to_given(Batch([Text("", "")]), [[Tag("http://example.org/s/1", 1.0)]])
    assert [tag.name for tag in rows[0]] == ["Baking"]


@pytest.mark.parametrize(
    ("content", "aliases"),
    [
        ("telly, tv => television\n", {"telly": "television", "tv": "television"}),
        ("#ours, all\nsofa, couch, settee\nlift, elevator", {"couch": "sofa", "settee": "sofa", "elevator": "lift"}),
        ("a\\,b, c => d, e\nd, c\n", {"a,b": "d", "c": "d"}),
        ("#pairs\nk8s, kubernetes\njs => javascript\n", {"k8s": "kubernetes", "js": "javascript"}),
    ],
)
def test_solr_synonyms_and_our_own_pairs(write, content, aliases):
    assert read_aliases(write("synonyms.txt", content)) == aliases


def test_snowball_stop_words(write):
    assert read_words(write("stop.txt", " | A note.\ncouch   | seat\ntelly tv\n")) == ["couch", "telly", "tv"]


def test_bulk_files_give_their_documents(write):
    lines = [
        *({"index": {"_index": "posts", "_id": "a"}}, {"id": 7, "text": "one"}),
        {"delete": {"_id": "b"}},
        *({"update": {"_id": "c"}}, {"doc": {"text": "two"}}),
        *({"create": {}}, {"text": "three"}),
    ]
    path = write("bulk.ndjson", "".join(json.dumps(line) + "\n" for line in lines))
    assert documents(path) == [("a", {"id": 7, "text": "one"}), ("c", {"text": "two"}), (3, {"text": "three"})]


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.tsv", '"Sharp" knives\t<http://x.org/1> <http://x.org/2>\n', ["http://x.org/1", "http://x.org/2"]),
        ("a.train", '__label__a __label__b "Sharp" knives\n', ["a", "b"]),
    ],
)
def test_annif_and_fasttext_corpora_have_their_own_labels(write, name, content, labels):
    path = write(name, content)
    assert documents(path) == [(1, {"text": '"Sharp" knives', own_labels(path): labels})]
    assert documents(path, tag_fields=("topic",))[0][1]["topic"] == labels
    assert own_labels(write("b.tsv", "text\tlabel\n")) is None


def test_a_folder_is_its_pages_with_their_key_files(write, tmp_path):
    write("a.txt", "Plain"), write("a.key", "tea\n\n<http://x.org/1>\tgreen tea\n"), write("logo.png", "")
    write("in/b.md", "---\ntitle: 'Roses'\n---\nText"), write("keys/b.key", "garden"), write(".git/c.txt", "")
    write("in/c.HTML", "<title>Site</title><h1>Ferries &amp; piers</h1>"), write("in/d.rst", "Kilns\n=====\n\nText")
    read = [document for _, document in documents(tmp_path, tag_fields=(own_labels(tmp_path),))]
    assert [document.get("title") for document in read] == [None, "Roses", "Ferries & piers", "Kilns"]
    assert [document.get("labels") for document in read] == [["tea", "green tea"], ["garden"], None, None]
    assert documents(tmp_path / "in", fields=("story",))[2] == (str(tmp_path / "in/d.rst"), "Kilns\n=====\n\nText")
    with pytest.raises(TagwrightError, match=r"Files found: \.key"):
        documents(tmp_path / "keys")


def test_an_unreadable_page_costs_only_itself(write, tmp_path):
    write("b.txt", "Tea"), (tmp_path / "a.txt").write_bytes(b"caf\xe9")
    errors = []
    assert [record.document for record in read_documents(tmp_path, None, errors.append)] == [{"text": "Tea"}]
    assert "a.txt is not UTF-8" in str(errors[0])
