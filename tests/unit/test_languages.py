"""One tag a concept, and always a real word, in the languages that have dictionary forms."""

import tomllib
from pathlib import Path

import msgspec
import numpy as np
import pytest
from safetensors.numpy import save_file

from tagwright import Tagger
from tagwright.tagging.keywords.support.corpus import Corpus
from tagwright.tagging.text.batch import Batch, Text, canonicals
from tagwright.tagging.text.characters import DATA
from tagwright.tagging.text.languages.profiles import LANGUAGES, PROFILES, Profile
from tagwright.tagging.text.word_hashes import hash_words

SOURCES = Path(__file__).parents[2] / "training/profiles"


@pytest.fixture(scope="module")
def tags():
    tagger = Tagger(top=30)
    return lambda text: set(tagger.tag([text])[0]["keywords"])


def test_the_shipped_profiles_are_those_of_the_sources():
    assert {path.stem for path in SOURCES.glob("*.toml")} == set(LANGUAGES)
    for profile in PROFILES:
        table = tomllib.loads((SOURCES / f"{profile.code}.toml").read_text(encoding="utf-8"))
        shipped = {key: value for key, value in table.items() if key not in ("words", "lexicon")}
        assert msgspec.convert({"code": profile.code} | shipped, Profile) == profile
        assert (DATA / f"lexicon-{profile.code}.npz").exists()


@pytest.mark.parametrize(
    ("language", "tag", "forms"),
    [
        ("de", "schluss", "Schluss, Schlusses, Schlüsse"),
        ("de", "straße", "Straße, Straßen"),
        ("de", "kommandozeile", "Kommandozeile, Kommandozeilen"),
        ("de", "gartenschlauchanschluss", "Gartenschlauchanschlüsse"),
        ("de", "öffentlicher verkehr", "öffentlichen Verkehrs, öffentliche Verkehr"),
        ("de", "freies betriebssystem", "freie Betriebssysteme, freien Betriebssystems"),
        ("de", "python-bibliothek", "Python-Bibliotheken"),
        ("fr", "kubernetes", "kubernetes"),
        ("it", "file", "file"),
        ("es", "error tipográfico", "errores tipográficos"),
        ("ru", "операционная система", "операционных систем, операционной системы"),
        ("pl", "samochód elektryczny", "samochodach elektrycznych, samochody elektryczne"),
        ("pl", "baza danych", "bazie danych"),
        ("fi", "graafinen käyttöliittymä", "graafisen käyttöliittymän"),
        ("pl", "wysoka cena", "wysokich cen, wysoką cenę"),
        ("cs", "elektrické auto", "elektrických aut"),
        ("uk", "сонячна батарея", "сонячних батарей"),
        ("sv", "offentligt bidrag", "offentliga bidragen"),
        ("da", "sygehus", "sygehuset, sygehusene"),
        ("fi", "sairaala", "sairaalassa, sairaaloiden, SAIRAALAAN"),
        ("tr", "ışık", "IŞIK, ışığı, Işıklar"),
        ("tr", "izmir", "İzmir, İZMİR'DE, İzmir'in"),
        ("el", "δάσος", "ΔΑΣΟΣ, δάσους, δάση"),
        ("el", "ηλεκτρική ενέργεια", "ηλεκτρικής ενέργειας, ΗΛΕΚΤΡΙΚΗ ΕΝΕΡΓΕΙΑ"),
        ("ar", "المدرسة", "مدرسة, بالمدرسة, والمدارس, الْمَدْرَسَةُ"),
        ("he", "מחשב", "המחשב, במחשב, והמחשבים, מַחְשֵׁב"),
        ("ko", "학교", "학교에서, 학교는, 학교들의"),
        ("ko", "고속도로", "고속도로, 고속도로에서"),
        ("ko", "linux", "Linux는"),
    ],
)
def test_forms_are_one_tag_and_one_key(language, tag, forms):
    forms = [tag, *forms.split(", ")]
    assert canonicals(forms, language) == [tag] * len(forms)
    batch = Batch([Text("", form, language) for form in forms])
    keys = batch.words.key[batch.words.of_token].reshape(len(forms), -1)
    assert (keys == keys[0]).all()


@pytest.mark.parametrize("language", ["de", "nl", "it", "ru", "pl", "fi", "tr", "el"])
def test_a_word_that_nobody_lists_is_not_made_into_another(language):
    words = ["zorblatte", "zorblyzer", "quuxiami", "фрумзиками", "μπλορφους"]
    assert canonicals(words, language) == words


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Die Vereinten Nationen beraten über reguläre Ausdrücke.", {"vereinte nationen", "regulärer ausdruck"}, ()),
        ("Regeringen höjer skatten på elbilar i Göteborg.", {"regering", "skatt", "elbil", "göteborg"}, {"höjer"}),
        ("Nemocnice v Praze dostanou peníze od vlády.", {"nemocnice", "praha", "vláda"}, {"dostanou"}),
        (
            "引っ越しの手続きは市役所で行います。おにぎりを食べました。",
            {"引っ越し", "手続き", "おにぎり"},
            {"行い", "食べ"},
        ),
        ("そばを食べます。", {"そば"}, {"食べ"}),
        ("고양이가 물을 마시고 있었다. 전문가들은 전망했다.", {"고양이", "전문가"}, {"마시고", "고양", "전망했다"}),
        ("Học sinh ở Hà Nội được nghỉ vì ô nhiễm.", {"học sinh", "hà nội", "ô nhiễm"}, {"sinh", "nhiễm", "nội"}),
    ],
)
def test_sentences(tags, text, wanted, unwanted):
    found = tags(text)
    assert wanted <= found and not found & set(unwanted)


def test_a_vocabulary_matches_under_the_same_rules(tmp_path):
    (tmp_path / "terms.txt").write_text("Podatek\nσεισμός\nışık\nمدرسة\n申し込み\n", encoding="utf-8")
    tagger = Tagger(vocabulary=tmp_path / "terms.txt")
    texts = {
        "Podatek": "Nie ma nowych podatków w tym roku.",
        "σεισμός": "ΟΙ ΣΕΙΣΜΟΙ ΣΤΗΝ ΚΡΗΤΗ",
        "ışık": "BU EVDE IŞIKLAR VE SU YOK",
        "مدرسة": "هو يعمل بالمدرسة في المدينة",
        "申し込み": "申し込みは窓口までお願いします。",
    }
    assert [row["keywords"][0] for row in tagger.tag(list(texts.values()))] == list(texts)


def test_a_foreign_name_keeps_its_own_rules_of_case():
    assert canonicals(["IBM", "Instagram", "IRMAK"], "tr") == ["ibm", "instagram", "ırmak"]


def test_stop_words_follow_the_languages_letters():
    batch = Batch([Text("", "Ο ΣΕΙΣΜΟΣ ΣΤΗΝ ΚΡΗΤΗ", "el")], frozenset({"σεισμός"}))
    assert batch.candidate_tags(range(len(batch.candidates.key)))[0] == ["κρήτη"]


def test_the_hashes_that_classifiers_store_depend_on_no_language():
    """These are the words of release 0.1.1, which its models hold."""
    words = {
        "IŞIK Ankara'da": ["işik", "ankara'da"],
        "Ο σεισμός": ["ο", "σεισμός"],
        "التَّعْلِيمُ": ["التَّعْلِيمُ"],
        "申し込みのうどん": ["申", "し", "込", "みのうどん"],
        "Linux는 좋다": ["linux는", "좋다"],
    }
    batch = Batch([Text("", text, code) for text, code in zip(words, ("tr", "el", "ar", "ja", "ko"), strict=True)])
    assert batch.tokens.hash.tolist() != batch.script_tokens.hash.tolist()
    assert batch.script_tokens.hash.tolist() == hash_words([word for own in words.values() for word in own]).tolist()


def test_a_corpus_that_counted_words_as_written_still_knows_them(tmp_path):
    totals, holders = np.array([100, 0]), np.array([90])
    save_file({"keys": hash_words(["podatku"]), "holders": holders, "totals": totals}, tmp_path / "corpus.safetensors")
    common, rare = Corpus(tmp_path).idf(Batch([Text("", "podatku szpitala", "pl")]))
    assert common < 0.2 < 4 < rare
