"""Names stay whole, and numbers, units and titles are no tags by themselves."""

import pytest

from tagwright import Batch, Tagger, Text


@pytest.fixture(scope="module")
def tags():
    tagger = Tagger(top=30)
    return lambda text: set(tagger.tag([text])[0]["keywords"])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It was the Boeing 737.", {"boeing 737"}),
        ("Highway 101 is there.", {"highway 101"}),
        ("They have the iPhone 15 Pro.", {"iphone 15 pro"}),
        ("It is in RFC 2616, and in IEEE 802.11.", {"rfc 2616", "ieee 802.11"}),
        ("She has stage 4 cancer.", {"stage 4 cancer"}),
        ("Il a un diabète de type 2.", {"diabète de type 2"}),
        ("Wir haben jetzt auch Windows 11.", {"windows 11"}),
        ("It is the t-SNE, on the x-axis.", {"t-sne", "x-axis"}),
        ("They were in Rio de Janeiro.", {"rio de janeiro"}),
        ("They were in the Cayman Islands.", {"cayman islands"}),
        ("It is about kwargs and max_items.", {"kwargs", "max_items"}),
    ],
)
def test_a_name_stays_whole(tags, text, wanted):
    assert tags(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "It is in Figure 3, and on Page 12.",
        "Your PIN 4821 is for Room 12, and Invoice 4471 is paid.",
        "In France 20 farmers were there.",
        "They gave Google 5 million, and Apple 12 % of it.",
        "It is known (Hamming 1950).",
        "It was on March 5 and on Monday 8 April.",
    ],
)
def test_other_numbers_join_no_name(tags, text):
    assert not [tag for tag in tags(text) if any(map(str.isdigit, tag))]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Dr. Chidi Okonkwo is here. So is Dr. Okonkwo's nurse. Okonkwo has left.", {"chidi okonkwo", "nurse"}),
        ("John F. Kennedy was there. President Kennedy has left.", {"john f kennedy"}),
        ("It is Mark Baker. It is Mr Baker.", {"mark baker"}),
        ("Es ist Angela Merkel. Das ist Frau Merkel.", {"angela merkel"}),
        ("It is in South Africa. It is in Africa.", {"south africa", "africa"}),
    ],
)
def test_a_surname_counts_for_the_full_name(tags, text, wanted):
    assert tags(text) == wanted


@pytest.mark.parametrize(
    ("text", "counts"),
    [("It is Anna Berg. It is Peter Berg. It is Berg.", [1, 1, 1]), ("It is Laura Baker. Baker is a baker.", [1, 2])],
)
def test_a_surname_that_is_shared_or_also_a_word_counts_for_itself(text, counts):
    assert Batch([Text("", text)]).candidates.count.tolist() == counts


def test_units_and_halves_of_fixed_phrases_are_no_tags(tags):
    assert tags("The dose is 5 mg/kg, or 3 mmol/L, or 20 milligrams (mm Hg), in vivo, a priori and vice versa.") == {
        "dose"
    }
    assert "ad hoc network" in tags("It is an ad hoc network.")
