import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.tagging.compute.hashing import find, table
from tagwright.tagging.text import flags as f
from tagwright.tagging.text.batch import Batch, Text, canonicals
from tagwright.tagging.text.characters import code_points
from tagwright.tagging.text.cleaning.plain_text import plain
from tagwright.tagging.text.slices import slices
from tagwright.tagging.text.word_hashes import hash_words

quick = settings(max_examples=150, deadline=None, derandomize=True)
PIECES = [
    *"aB1 \n.,-'’@/:&+#()<>*_[]!中文タ。กé\u0301🎉",
    "the ",
    "solar ",
    "panels",
    "SVM",
    "<p>",
    "&amp;",
    "www.",
    "\n> ",
]
odd_text = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(max_size=30)


def written(batch, mask=None):
    tokens = batch.tokens
    chosen = range(len(tokens.start)) if mask is None else np.flatnonzero(mask)
    return [batch.joined[tokens.start[token] : tokens.end[token]] for token in chosen]


def read(body, language=None):
    return Batch([Text("", body, language)])


def candidates(body, language=None):
    batch = read(body, language)
    names, _ = batch.candidate_tags(range(len(batch.candidates.key)))
    return dict(zip(names, batch.candidates.count.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("F#, C++ and .NET at AT&T", "F# C++ and .NET at AT&T"),
        ("Vue.js does I/O for CI/CD", "Vue.js does I/O for CI/CD"),
        ("input/output ended.Then snake_case", "input output ended Then snake_case"),
        ("Don't touch O'Brien's hand-made 3.5 kg", "Don't touch O'Brien hand made 3.5 kg"),
        ("qu'il boit l’eau dell'isola", "qu il boit l eau dell isola"),
        ("fine!🎉", "fine ! 🎉"),
        ("我们用Rust编写程序", "我们 用 Rust 编写程序"),
        ("พลังงานแสงอาทิตย์", "พลังงาน แสงอาทิตย์"),
    ],
)
def test_tokens(text, words):
    assert written(read(text)) == words.split()


@quick
@given(st.text("abcXYZéЖж ,;\n", max_size=60))
def test_plain_words_are_split_and_hashed_as_the_obvious_code_would(text):
    def fnv(word):
        state = 0xCBF29CE484222325
        for letter in word.lower():
            state = (state ^ ord(letter)) * 0x100000001B3 % 2**64
        return state

    batch, words = read(text), re.findall(r"\w+", text)
    assert written(batch) == words
    assert batch.tokens.hash.tolist() == hash_words(words).tolist() == [fnv(word) for word in words]


@quick
@given(st.lists(st.integers(0, 2**64 - 1), unique=True, max_size=50), st.integers(0, 2**64 - 1))
def test_a_table_finds_what_a_list_would(keys, other):
    built = table(np.array(keys, np.uint64))
    for key in [*keys, other]:
        assert find(*built, np.uint64(key)) == (keys.index(key) if key in keys else -1)


@quick
@given(st.lists(st.tuples(odd_text, odd_text), max_size=4))
def test_arrays_stay_within_their_own_text(pairs):
    batch = Batch([Text(*pair) for pair in pairs])
    tokens, found = batch.tokens, batch.candidates
    assert (tokens.start < tokens.end).all() and (tokens.end[:-1] <= tokens.start[1:]).all()
    assert found.count.tolist() == np.bincount(found.seen_candidate, minlength=len(found.key)).tolist()
    for text, pair in enumerate(pairs):
        own = slice(found.first[text], found.first[text + 1])
        assert (tokens.first[text] <= found.token[own]).all()
        assert (found.spelled[own] + found.length[own] <= tokens.first[text + 1]).all()
        assert written(batch)[tokens.first[text] : tokens.first[text + 1]] == written(Batch([Text(*pair)]))


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ('<p title="a > b">Fish &amp; <b>chi</b>ps</p><style>p{}</style><!-- x -->', "Fish & chips"),
        ("<ul><li>one</li><li>two</li></ul><script>unclosed", "one two"),
        ("List<String> from <jo@example.org> if a<b", "List<String> from <jo@example.org> if a<b"),
        ("a **bold** [link](https://example.org/a_(b)) 2*3*4", "a bold [link] 2*3*4"),
        ("ＷｉＦｉ cafe\u0301 hy\u00adphen Java™", "WiFi café hyphen Java"),
    ],
)
def test_markup(markup, words):
    assert plain(markup).split() == words.split()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Die casting"),
        ("en", "Net 1.2 mln vs 1.1 mln, avg shrs 3 mln vs 2 mln, net 4 cts vs 3 cts"),
        ("de", "Der Zug fährt heute nicht nach Bonn"),
        ("nl", "De trein rijdt vandaag niet naar Utrecht"),
        ("es", "El tren no sale hoy de la estación"),
        ("pt", "O trem não sai hoje da estação"),
        ("it", "Il treno non parte oggi dalla stazione"),
        ("fr", "LE TRAIN NE PART PAS DE LA GARE"),
        ("ru", "Поезд сегодня не идёт"),
        ("uk", "Потяг сьогодні не їде, але це добре"),
        ("pl", "Pociąg dzisiaj nie jedzie do Krakowa"),
        ("zh", "用Python调用模块"),
        ("ja", "電車は今日走りません"),
        ("ko", "기차가 오늘 출발한다"),
        ("und", "მატარებელი დღეს"),
    ],
)
def test_languages_are_detected(language, text):
    assert read(text).languages == [language]


def test_a_given_language_wins_however_it_is_written():
    batch = Batch([Text("", "the chat", code) for code in ("fr", "FR-ca", "fra", "French", "klingon")])
    assert batch.languages == ["fr", "fr", "fr", "fr", "und"]


@pytest.mark.parametrize(
    ("language", "phrase", "tag"),
    [
        ("en", "Neural-Networks", "neural network"),
        ("en", "degrees of freedom", "degree of freedom"),
        ("en", "GPUs", "gpu"),
        ("en", "hyperautoencoders", "hyperautoencoder"),
        ("en", "Wolves", "wolf"),
        ("en", "economics", "economics"),
        ("en", "Jenkins", "jenkins"),
        ("en", "United Nations", "united nations"),
        ("en", "E-Mails", "email"),
        ("en", "multi agent", "multi-agent"),
        ("en", "post offices", "post office"),
        ("en", "SARS-CoV-2", "sars-cov-2"),
        ("en", "Parkinson disease", "parkinson's disease"),
        ("en", "...", ""),
        ("fr", "pommes de terre", "pomme de terre"),
        ("fr", "journaux locaux", "journal local"),
        ("es", "elecciones generales", "elección general"),
        ("pt", "eleições municipais", "eleição municipal"),
        ("it", "scuole italiane", "scuola italiana"),
        ("de", "künstlichen Intelligenz", "künstliche intelligenz"),
        ("nl", "woningen", "woning"),
        ("ru", "солнечных панелей", "солнечная панель"),
        ("ru", "источников энергии", "источник энергии"),
    ],
)
def test_one_spelling(language, phrase, tag):
    assert canonicals([phrase], language) == [tag]
    assert canonicals([tag, phrase.upper().lower()], language) == [tag, tag]


def test_a_name_keeps_its_plural():
    assert {"alpha industries", "dos"} <= set(candidates("Alpha Industries Inc still sells DOS."))
    assert {"windows", "detroit red wings"} <= set(candidates("She installed Windows for the Detroit Red Wings."))
    assert {"window", "neural network"} <= set(candidates("She cleaned windows and studied Neural Networks."))


@pytest.mark.parametrize(
    "text",
    [
        "A hidden Markov model (HMM) is fitted. HMMs are fast, and the HMM is small.",
        "An HMM (hidden Markov model) is fitted. HMMs are fast, and the HMM is small.",
    ],
)
def test_a_defined_acronym_counts_for_its_phrase(text):
    found = candidates(text)
    assert found["hidden markov model"] == 4 and "hmm" not in found


def test_brackets_alone_define_nothing():
    assert {"graphics card", "cuda"} <= set(candidates("It needs a graphics card (CUDA)."))


@pytest.mark.parametrize(
    "private",
    [
        "jo.bloggs+shop@mail.example.org",
        "https://example.org/secret-plans",
        "docs.example.org/secret-plans",
        "@coach_kim",
        "+44 20 7946 0958",
        "GB29 NWBK 6016 1331 9268 19",
        "DE89370400440532013000",
        "4111-1111-1111-1111",
        "INV-2031-44710",
        "AB1234567",
    ],
)
def test_addresses_and_numbers_are_never_candidates(private):
    assert set(candidates(f"The refund goes to {private} after the repair.")) == {"refund", "repair"}


@pytest.mark.parametrize(
    "message",
    [
        "From: Ann Lee\nOrganization: Acme Widgets\n\nThe pump is in the cellar.\n-- \nAnn Lee, Chief Plumber",
        "Hi Bob,\n\nThe pump is in the cellar.\n\nKind regards,\nAnn Lee\nAcme Widgets\n\nSent from my tablet",
        "The pump is in the cellar.\n\nAnn Lee\nAcme Widgets\nann@example.org",
        "In article <1@example.org> Bob Ray writes:\n> Where is the pump?\n\nIn the cellar.\n\nAnn",
        "It is in the cellar.\n\nCheers,\nAnn\n\nOn Monday, Bob Ray wrote:\n> Where is the pump?\n>\n> --\n> Bob Ray",
        "The pump is in the cellar.\n```\nimport tracker\n```",
    ],
)
def test_headers_signatures_and_code_are_set_aside(message):
    assert set(candidates(message)) == {"pump", "cellar"}


def test_a_list_at_the_end_is_no_signature():
    assert {"olive oil", "sea salt"} <= set(candidates("Buy these at the market.\n\nOlive Oil\n\nSea Salt"))


def test_a_wrapped_line_does_not_cut_a_phrase():
    assert "solar panel" in candidates("Last year the owners of the house put a new kind of solar\npanel on the roof.")


def test_stop_words_break_phrases_but_change_no_token():
    text = Text("", "The Acme solar panels and acme-brand roofs")
    batch = Batch([text], frozenset({"ACME", "panel"}))
    assert batch.candidate_tags(range(len(batch.candidates.key)))[0] == ["roof"]
    assert batch.tokens.hash.tolist() == Batch([text]).tokens.hash.tolist()


def test_word_classes_follow_the_sentence():
    batch = read("They plan to book the flights. The plan is in the book.")
    nouns = written(batch, batch.word_classes == f.NOUN)
    assert nouns == ["flights", "plan", "book"]


def test_a_logs_colour_codes_are_not_text():
    assert plain("\x1b[1;32mHeat pumps\x1b[0m failed") == "Heat pumps failed"


@quick
@given(st.text("ab 中🎉\n", max_size=12), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_slices_are_pythons_on_one_line(text, spans):
    starts, ends = np.array(spans, np.int32).reshape(-1, 2).clip(max=len(text)).T.copy()
    assert slices(code_points(text), starts, ends) == [text[start:end].replace("\n", " ") for start, end in spans]
