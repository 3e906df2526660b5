import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from tagwright import Tagger, TagwrightError
from tagwright.tagging.config.patterns import Pattern
from tagwright.tagging.text.batch import Batch, Text
from tagwright.tagging.vocabulary import term_finder
from tagwright.tagging.vocabulary.phrase_finder import compile_phrases, find_phrases, units_of

MODEL = Path(__file__).parent / "stored/model"
TEXT = {
    "title": "Running K8s on solar panels",
    "text": "Acme Cloud sells K8s. A K8s cluster trains NEURAL NETWORKS. "
    "Solar panels feed the K8s cluster of Acme Cloud.",
}
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
<#scheme> a skos:ConceptScheme ; skos:prefLabel "Cluster" .
<#k> skos:prefLabel "Kubernetes" ; skos:hiddenLabel "k8s" .
<#n> xl:prefLabel [ xl:literalForm "Neural Network"@en ] ; skos:prefLabel "Réseau de neurones"@fr, "神经网络"@zh .
<#b> skos:prefLabel "Bread"@en-GB, "Pain"@fr .
"""
XML = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept rdf:about="#k"><s:prefLabel>Kubernetes</s:prefLabel><s:altLabel>k8s</s:altLabel></s:Concept>
<s:Concept rdf:about="#n" xml:lang="en" s:prefLabel="Neural Network"/>
</rdf:RDF>"""


def tags(document=TEXT, **table):
    return Tagger({"taggers": {"k": table}}).tag([document])[0]["k"]


@pytest.fixture
def terms(tmp_path):
    def terms(content, document=TEXT, name="terms.txt", **table):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tags(document, **({"vocabulary": tmp_path / name, "vocabulary_only": True} | table))

    return terms


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.csv", "Kubernetes,k8s,kube\nNeural Network\n"),
        ("v.csv", "\ufeffOur terms\n\nTerm;Notes;Synonyms\r\nKubernetes;cluster;kube, k8s\r\n;;\r\nNeural Network;;"),
        ("v.csv", "Product,Synonym 1,Synonym 2\nKubernetes,kube,k8s\nNeural Network,,\n"),
        ("v.csv", "synonym,preferred term\nkube,Kubernetes\nk8s,Kubernetes\n,Neural Network\n"),
        ("v.csv", "uri,label_fr,label_en,synonyms\nu1,,Kubernetes,k8s\nu2,Réseau,Neural Network,\n"),
        ("v.csv", "Kubernetes,k8s\nNeural\tNetwork,net\nOther,else"),
        ("v.txt", "Kubernetes\tk8s\nNeural Network\n"),
        ("v.ttl", TURTLE),
        ("v.rdf", XML),
        ("v", XML),
    ],
    ids=lambda value: value[:12],
)
def test_every_kind_of_file_gives_the_preferred_spelling(terms, name, content):
    assert terms(content, name=name) == ["Kubernetes", "Neural Network"]


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("Case Studies", "We present a case study of it.", True),
        ("mouse", "The trap caught two mice.", True),
        ("real time system", "These are real-time systems.", True),
        ("e-mail", "Send an email to us.", True),
        ("Mercury (planet)", "A probe passed Mercury.", True),
        ("C++", "It is written in C++, mostly.", True),
        ("C++", "It is written in C, mostly.", False),
        ("machine learning", "He sold the machine. Learning is hard.", False),
        ("example", "Write to bob@example.com today.", False),
        ("WHO", "Nobody knows who did it.", False),
        ("WHO", "The WHO issued advice.", True),
        ("CAT", "The cats chased a cat.", False),
        ("NASA", "I think nasa will launch it.", True),
        ("Go", "Go home, and then go to bed.", False),
        ("Go", "The server is written in Go and runs well.", True),
        ("机器学习", "本文研究機器學習算法的应用。", True),
        ("和服", "我们提供优质的产品和服务。", False),
        ("réseau social", "Les réseaux sociaux sont partout dans la vie des jeunes.", True),
        ("künstliche Intelligenz", "Die Folgen der künstlichen Intelligenz sind noch nicht klar.", True),
        ("нейронная сеть", "Мы говорили об обучении нейронных сетей и о том, как это делать.", True),
    ],
)
def test_matching(terms, term, text, found):
    assert terms(term, text) == [term] * found


def test_the_longest_and_the_exact_term_win(terms):
    assert terms("united\nunited states", "In the United States.") == ["united states"]
    assert terms("window\nWindows", "Open the window.") == ["window"]
    assert terms("window\nWindows", "It runs on Windows.") == ["Windows"]


def test_labels_in_any_language_give_one_tag_in_the_chosen_one(terms):
    for text in ("We train neural networks.", "Nous entraînons des réseaux de neurones.", "我们训练神经网络模型。"):
        assert terms(TURTLE, text, "v.ttl") == ["Neural Network"]
        assert terms(TURTLE, text, "v.ttl", vocabulary_language="fr") == ["Réseau de neurones"]
    assert terms(TURTLE, "The pain in his back was getting worse.", "v.ttl") == []
    assert terms(TURTLE, "Nous avons mangé du pain avec le fromage.", "v.ttl") == ["Bread"]
    with pytest.raises(TagwrightError, match="Choose from: en, en-gb, fr, zh"):
        terms(TURTLE, name="v.ttl", vocabulary_language="de")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", "# nothing\n", "holds no terms"),
        ("v.txt", "Kubernetes,k8s\nSmith, John", "one term or several"),
        ("v.txt", "x" * 300, "300 characters"),
        ("v.ttl", TURTLE[:-9], "not valid Turtle"),
        ("v.rdf", XML[:-9], "not valid RDF/XML"),
        ("v.csv", "term,synonyms\n,k8s", "has no term"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_vocabulary_is_refused(terms, name, content, message):
    with pytest.raises(TagwrightError, match=message):
        terms(content, name=name)


def test_only_plain_xml_entities_are_read(terms):
    def declaring(entities):
        return XML.replace("<rdf:RDF", f"<!DOCTYPE r [{entities}]><rdf:RDF").replace("netes<", "&x;<")

    assert terms(declaring('<!ENTITY x "netes">'), name="v.rdf") == ["Kubernetes", "Neural Network"]
    for entities in ('<!ENTITY x SYSTEM "other.txt">', '<!ENTITY y "ha"><!ENTITY x "&y;&y;">'):
        with pytest.raises(TagwrightError, match="XML entity"):
            terms(declaring(entities), name="v.rdf")


@pytest.mark.parametrize("method", ["auto", "rake"])
def test_terms_come_before_free_keywords_and_replace_their_spelling(terms, method):
    found = terms("Solar Panels\nNeural Network", method=method, vocabulary_only=False)
    assert found[:2] == ["Solar Panels", "Neural Network"]
    assert found[2:] == [tag for tag in tags(method=method) if tag not in ("solar panel", "neural network")][:8]


def test_a_compiled_vocabulary_is_reused_until_the_file_changes(terms, monkeypatch):
    assert terms("Acme Cloud") == ["Acme Cloud"]
    with monkeypatch.context() as patch:
        patch.setattr(term_finder, "read_concepts", None)
        patch.setattr(term_finder, "compile_phrases", None)
        assert terms("Acme Cloud") == ["Acme Cloud"]
    assert terms("ACME cloud") == ["ACME cloud"]


def test_the_matcher_agrees_with_an_obvious_one():
    chance, words = random.Random(0), ["apple", "river", "stone", "cloud"]
    for _ in range(50):
        phrases = list({tuple(chance.choices(words, k=chance.randint(1, 4))) for _ in range(8)})
        text = chance.choices(words, k=40)
        spans = [
            (at, at + len(one), n)
            for n, one in enumerate(phrases)
            for at in range(40)
            if text[at:][: len(one)] == list(one)
        ]
        outer = [
            one
            for one in spans
            if not any(other != one and other[0] <= one[0] and one[1] <= other[1] for other in spans)
        ]
        units = units_of(Batch([Text("", " ".join(text), "en")]))
        found = find_phrases(compile_phrases([" ".join(one) for one in phrases], "en"), units, np.arange(1))
        assert list(zip(found.first, found.last + 1, found.phrase, strict=True)) == sorted(outer)


def test_blocked_words_and_patterns_leave_room_for_other_tags(tmp_path):
    every = tags(top=50)
    assert "solar panel" in every[:3]
    (tmp_path / "block.txt").write_text("# ours\nPanels\nACME\n")
    expected = [tag for tag in every if "panel" not in tag and "acme" not in tag]
    assert tags(top=3, block=tmp_path / "block.txt") == tags(top=3, block_patterns=["PANEL$", "^acme"]) == expected[:3]


def test_a_word_boundary_that_toml_read_as_a_backspace_still_blocks():
    assert tags(block_patterns=["\bacme\b"]) == tags(block_patterns=[r"\bacme\b"]) != tags()


def test_a_long_block_list_still_fills_the_top():
    document = ". ".join(f"The product{letter}{other} is here" for letter in "abcdef" for other in "abcdefg")
    every = tags(document, top=100)
    assert tags(document, top=3, block=every[:30]) == every[30:33]


def test_stop_words_break_phrases():
    found = tags(stop_words=["Cluster", "acme cloud"])
    assert "k8s" in found
    assert not any("cluster" in tag or "acme cloud" in tag for tag in found)


def test_aliases(tmp_path, terms):
    (tmp_path / "aliases.txt").write_text("k8s => kube\nkube => Kubernetes\n")
    found = tags(aliases=tmp_path / "aliases.txt")
    assert found == tags(aliases={"K8s": "Kubernetes"})
    assert "kubernetes cluster" in found
    (tmp_path / "aliases.csv").write_text("Note;Tag;Alias\nshort;Kubernetes;k8s\n")
    assert tags(aliases=tmp_path / "aliases.csv") == found
    assert not any("k8s" in tag for tag in found)
    assert tags("K8s is Kubernetes.", aliases={"k8s": "Kubernetes"}) == ["Kubernetes"]
    assert terms("Kubernetes", aliases={"k8s": "kubernetes"}) == ["Kubernetes"]
    with pytest.raises(TagwrightError, match="lead to each other"):
        tags(aliases={"a": "b", "b": "a"})


def test_labels_and_peoples_tags_are_matched_whole(terms):
    soup = {"text": "Tomato soup and garlic bread with olive oil.", "own": ["Space", "outer space", "foods"]}
    assert tags(soup, model=MODEL, aliases={"cooking": "Food"}) == ["Food"]
    assert tags(soup, model=MODEL, block=["Cooking"]) == []
    assert tags(soup, model=MODEL, prefer="own", block=["space"], aliases={"cooking": "Food"}) == [
        "outer space",
        "Food",
    ]
    assert terms("Cuisine\tcooking\nGarlic", soup, model=MODEL) == ["Cuisine"]
    assert terms("Garlic", soup, model=MODEL) == []


def test_each_text_of_a_batch_has_its_own_labels_renamed(tmp_path):
    (path := tmp_path / "v.ttl").write_text(TURTLE, encoding="utf-8")
    tagger = Tagger({"language_field": "in", "taggers": {"k": {"model": MODEL, "prefer": "own", "vocabulary": path}}})
    given = [("en", ["a\0b", "pain", "k8s"]), ("fr", ["pain"]), ("en", ["neural-network", "k8s", "Kubernetes"])]
    found = tagger.tag([{"text": "x", "in": language, "own": own} for language, own in given])
    assert [row["k"] for row in found] == [["a b", "pain", "Kubernetes"], ["Bread"], ["Neural Network", "Kubernetes"]]


def test_a_blocked_word_drops_no_term_that_merely_holds_it(terms):
    found = terms("神经网络\nSolar panel\nAcme Cloud\nÉcole", vocabulary_only=False, block=["cloud", "cluster"])
    assert [tag for tag in found if "cl" in tag.lower()] == ["Acme Cloud"]


def test_a_damaged_or_unwritable_cache_changes_no_tag(terms, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    assert terms("Acme Cloud") == ["Acme Cloud"]
    for file in (tmp_path / "cache/vocabularies").iterdir():
        file.write_bytes(file.read_bytes()[:-8])
    assert terms("Acme Cloud") == ["Acme Cloud"]
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "terms.txt"))
    assert terms("Acme Cloud") == ["Acme Cloud"]


@pytest.mark.parametrize(
    "text",
    [
        "Thomas Jefferson wrote the letter. Later, Thomas Jefferson burned it.",
        "She booked with Thomas Cook in May, when Thomas Cook was cheap.",
        "thomas jefferson wrote the letter, and then thomas jefferson burned it.",
    ],
)
def test_an_alias_never_rewrites_part_of_a_name(text):
    assert tags(text, aliases={"thomas": "clarence thomas"}) == tags(text)


def test_an_alias_rewrites_a_phrase_that_only_a_title_capitalises():
    assert "kubernetes cluster" in tags({"title": "Our K8s Cluster", "text": "It runs."}, aliases={"k8s": "kubernetes"})


def test_patterns_match_as_pythons_would():
    expressions = [r"^\w+$", r"\bé\w*\b", r"\Bt", r"[^\W\d_]{2}\d", r"^(?:a|é)+\s?[^\s-]\Z", r"[\W\d]$", r"(?-i:É).\S"]
    chance = random.Random(0)
    texts = ["".join(chance.choices("aéÉt ٣1_-字x", k=chance.randrange(6))) for _ in range(300)]
    for expression in expressions:
        expected = [bool(re.search(expression, text, re.IGNORECASE)) for text in texts]
        assert list(map(Pattern(expression).is_in, texts)) == expected, expression


def test_no_pattern_can_hang():
    assert not Pattern(r"^(\w+\s?)+\d$").is_in("a long tag " * 20)
    for expression, cause in ((r"(a)\1", "back-reference"), ("^(?!a)", "look-ahead"), ("a{5000}", "repeats too much")):
        with pytest.raises(TagwrightError, match=cause):
            tags(block_patterns=[expression])


def test_a_python_without_its_private_parser_of_expressions_gets_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "re._parser", None)
    with pytest.raises(ValueError, match="Upgrade Tagwright, or list the tags"):
        Pattern("^a+$")
