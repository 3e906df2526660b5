"""Kinds of tag that a site's owner would not want to see."""

import pytest

from tagwright import Tagger
from tagwright.tagging.text.batch import canonicals


@pytest.fixture(scope="module")
def tags():
    tagger = Tagger(top=20)
    return lambda text, title="": set(tagger.tag([{"title": title, "text": text}])[0]["keywords"])


@pytest.mark.parametrize(
    "noise",
    [
        *("<customer>", "{{ customer.city }}", "{customer}", "{% include banner %}", "NUMBER", "[color=teal][/color]"),
        *("& amp ;", "&amp;amp;", "& quot ;", r"\cite{smith}", "ya dunno w/out e.t.c", "(url, e-mail, full name)"),
        *("\nAdvertisement\n", "\nClick here for coupons\n", "Copyright Acme Widgets. All rights reserved."),
    ],
)
def test_blanks_filler_and_page_furniture_are_no_tags(tags, noise):
    assert tags(f"The boiler is in the cellar {noise} and so is the pump.") == {"boiler", "cellar", "pump"}


def test_brackets_that_hold_content_are_read(tags):
    assert {"pnp", "dna", "laser"} <= tags(r"The ticker is <PNP>. It is about {DNA}, and a \textbf{laser}.")


def test_furniture_is_a_tag_where_it_is_the_subject(tags):
    assert "newsletter" in tags("It comes out in spring.", title="Our newsletter")
    assert "email" in tags("The email is slow. An email bounces when the email is large.")


def test_acronyms_fold_with_or_without_full_stops(tags):
    assert set(canonicals(["U.S.", "US", "U.S.A.", "USA", "United States"], "en")) == {"united states"}
    assert canonicals(["F.B.I.", "U.K. exports", "node.js", "1.2.3"], "en") == ["fbi", "uk export", "node.js", "1.2.3"]
    assert canonicals(["un", "eu"], "fr") == ["un", "eu"]
    assert tags("Neither the UN nor the E.U. has written to us.") == {"united nations", "european union"}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It was sent to the Securities and Exchange Commission today.", {"securities and exchange commission"}),
        ("They said that it was sold to Marks & Spencer today.", {"marks & spencer"}),
        ("They said that it was sold to Pay N' Pak today.", {"pay n pak"}),
        ("They said that it was sold to France and Germany today.", {"france", "germany"}),
    ],
)
def test_a_name_comes_whole(tags, text, wanted):
    assert tags(text) == wanted


def test_a_sentence_may_lack_the_space_after_its_full_stop(tags):
    assert tags("It is the printer.what is in config.yaml?") == {"printer", "config.yaml"}


def test_a_letter_is_a_tag_only_as_a_language(tags):
    assert {"r", "c"} <= tags("We do statistics in R. The kernel is written in C.")
    assert not {"r", "c"} & tags("Let R be the radius. The points in R are dense, and John C. Smith takes vitamin C.")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Die Europäische Union ist für die erneuerbaren Energien.", {"europäische union", "erneuerbare energie"}),
        ("Die sozialen Medien sind in der Europäischen Union.", {"europäische union", "soziale medien"}),
        ("Les panneaux solaires sont efficaces, mais le réseau est très instable.", {"panneau solaire", "réseau"}),
        ("Los paneles solares son eficientes, pero la batería es muy frágil.", {"panel solar", "batería"}),
        ("Os painéis solares são eficientes, mas a bateria é muito frágil.", {"painel solar", "bateria"}),
        ("I pannelli solari sono efficienti, ma la batteria è molto fragile.", {"pannello solare", "batteria"}),
        ("Het openbaar vervoer is duur en de batterij is erg kwetsbaar.", {"openbaar vervoer", "batterij"}),
        ("Солнечные панели эффективны, а сеть нестабильна.", {"солнечная панель", "сеть"}),
    ],
)
def test_adjectives_come_only_with_their_nouns(tags, text, wanted):
    assert tags(text) == wanted


@pytest.mark.parametrize("term", ["可再生能源", "不可再生资源"])
def test_a_chinese_noun_keeps_its_prefix(tags, term):
    found = tags(f"中国的{term}很多。")
    assert term in found
    assert term[-4:] not in found
