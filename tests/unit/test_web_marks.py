import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.web.marks import SNIPPET_CHARS, segments, snippet


def drawn(pieces):
    return "".join(f"[{piece.text}]" if piece.marks else piece.text for piece in pieces)


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("Heat Pumps and a heat-pump.", "heat pump", "[Heat Pumps] and a [heat-pump]."),
        ("heat\n pump", "heat pump", "[heat\n pump]"),
        ("One battery, two batteries.", "battery", "One [battery], two [batteries]."),
        ("Art is not a party, nor artful.", "art", "[Art] is not a party, nor artful."),
        ("C++ and c, (a|b)*", "c++", "[C++] and c, (a|b)*"),
        ("C++ and c, (a|b)*", "(a|b)*", "C++ and c, [(a|b)*]"),
        ("用ＢＰ网络和BP网络", "bp网络", "用[ＢＰ网络]和[BP网络]"),
        ("İstanbul, then ÉCOLE", "école", "İstanbul, then [ÉCOLE]"),
        ("An eﬃcient ﬁlter.", "efficient filter", "An [eﬃcient ﬁlter]."),
        ("A hy\u00addraulic press", "hydraulic press", "A [hy\u00addraulic press]"),
        ("Cafe\u0301 or cafe", "café", "[Cafe\u0301] or cafe"),
        ("Café, cafe\u0301 or cafe", "cafe", "Café, cafe\u0301 or [cafe]"),
        ("The Java™ platform™", "java platform", "The [Java™ platform]™"),
        ("각 가", "가", "각 [가]"),
        ("anything", " - ", "anything"),
        ("anything", "－", "anything"),
    ],
)
def test_a_phrase_is_marked_however_the_text_spells_it(text, phrase, expected):
    assert drawn(segments(text, {phrase: [phrase]})) == expected


def test_a_keyword_inside_another_keeps_its_mark():
    pieces = segments("a neural network model", {name: [name] for name in ("neural network", "network model")})
    assert [(piece.text, piece.marks) for piece in pieces] == [
        ("a ", []),
        ("neural ", ["neural network"]),
        ("network", ["network model", "neural network"]),
        (" model", ["network model"]),
    ]


def test_a_snippet_goes_where_the_most_phrases_meet():
    text = f"Kale. {'Filler words. ' * 50}Kale and leeks together. {'More filler. ' * 50}"
    found = drawn(snippet(text, {"kale": ["kale"], "leek": ["leek"]}))
    assert "[Kale] and [leeks]" in found
    assert found.startswith("…") and found.endswith("…")


texts = st.text("ab -İß.\\\n网络ﬁ", max_size=600)


@settings(derandomize=True, deadline=None)
@given(texts, st.lists(st.text("ab -İß.\\网", max_size=4), max_size=4))
def test_marking_never_changes_the_text(text, words):
    phrases = {word: [word] for word in words}
    assert "".join(piece.text for piece in segments(text, phrases)) == text
    short = "".join(piece.text for piece in snippet(text, phrases)).strip("… ")
    assert short in " ".join(text.split())
    assert len(short) <= SNIPPET_CHARS + 20
