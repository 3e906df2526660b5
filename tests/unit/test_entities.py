"""People, organisations and places. The default recogniser is downloaded from Hugging Face."""

import re

import pytest

from tagwright import Tagger, TagwrightError
from tagwright.contract import MethodContract
from tagwright.tagging.entities.name_forms import tidied
from tagwright.tagging.entities.resolution import Named, entities

FIELDS = {"P": "people", "O": "organisations", "L": "places"}


def resolved(marked):
    """`P[Ada Byron]` marks a mention of a person."""
    mentions = [
        Named(*tidied(found[2], FIELDS[found[1]], marked[found.end() :]), found.start(), False, 1.0)
        for found in re.finditer(r"([POL])\[(.*?)]", marked)
    ]
    return [f"{tag.field[:3]}:{tag.name}" for tag in entities(one for one in mentions if one.name)]


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("P[Dr. Marta Lindqvist] spoke. P[Lindqvist's] plan, P[M. Lindqvist], P[Marta]", ["peo:Marta Lindqvist"]),
        ("P[LINDQVIST] QUITS. P[President Marta K. Lindqvist] left, said P[Mr]", ["peo:Marta K. Lindqvist"]),
        ("P[Ann Roe] met P[Bob Roe]. P[Roe] left, and P[Roe] came back.", ["peo:Bob Roe", "peo:Ann Roe"]),
        ("O[the World Health Organization] (O[WHO]). O[WHO's] view", ["org:World Health Organization"]),
        ("O[Acme Tools Inc.] grew. O[Acme's] sales, O[ACME TOOLS CORP]", ["org:Acme Tools"]),
        ("O[Acme] bought O[Acme Labs]", ["org:Acme", "org:Acme Labs"]),
        ("O[Moody's] said so of O[Smith & Co] and O[IBM]", ["org:Moody's", "org:Smith & Co", "org:IBM"]),
        ("L[York], L[NEW YORK], L[the U.S] and L[USA]", ["pla:United States", "pla:York", "pla:New York"]),
        ("L[The Hague], L[the Netherlands], L[USSR]", ["pla:The Hague", "pla:Netherlands", "pla:USSR"]),
        ("L[Kenya] won. O[Kenya] rose. L[Kenya's] farms", ["pla:Kenya"]),
        ("P[Tom van der Berg Jr.] and P[van der Berg], P[王小明先生]", ["peo:Tom van der Berg Jr.", "peo:王小明"]),
    ],
)
def test_mentions_become_facets(marked, wanted):
    assert resolved(marked) == wanted


def test_the_ready_pipeline_fills_three_fields_and_reads_a_long_text_whole():
    story = "Marta Lindqvist of the World Bank opened a solar farm in Kenya. Ms Lindqvist's team thanked Jean-Paul Roe."
    long = "The rain fell all day and nothing else happened. " * 37 + "Then Olaf Berggren flew to Buenos Aires."
    assert Tagger("entities").tag([{"title": "More power for Kenya", "text": f"<p>{story}</p>"}, long, ""]) == [
        {"people": ["Marta Lindqvist", "Jean-Paul Roe"], "organisations": ["World Bank"], "places": ["Kenya"]},
        {"people": ["Olaf Berggren"], "organisations": [], "places": ["Buenos Aires"]},
        {"people": [], "organisations": [], "places": []},
    ]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    nlp = pytest.importorskip("spacy").blank("en")
    names = {"Marta Lindqvist": "PERSON", "World Bank": "ORG", "Kenya": "GPE", "Peru": "GPE", "Volt": "PRODUCT"}
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": name, "label": names[name]} for name in names])
    nlp.to_disk(folder := tmp_path_factory.mktemp("spacy"))
    return {"method": "entities", "recogniser": str(folder)}


class TestSpacyPipeline(MethodContract):
    documents = ("Marta Lindqvist flew to Kenya.", {"title": "World Bank", "text": "It lends to Peru."})

    def test_other_types_fill_other_fields(self, table):
        tagger = Tagger({"taggers": {"names": table | {"types": {"product": "products", "GPE": "places"}}}})
        assert tagger.tag(["It rains. " * 3000 + "A Volt in Peru"]) == [{"products": ["Volt"], "places": ["Peru"]}]
        with pytest.raises(TagwrightError, match="finds GPE, ORG, PERSON, PRODUCT, and not DATE"):
            Tagger({"taggers": {"names": table | {"types": {"DATE": "dates"}}}})
        with pytest.raises(TagwrightError, match="spacy download xx_none"):
            Tagger({"taggers": {"names": table | {"recogniser": "xx_none"}}})
