import pickle

import pytest

from tagwright import Tagger, TagwrightError
from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.documents import check_fields, read_text
from tagwright.tagging.text.batch import Text
from tagwright.tagging.translations import named_paths


@pytest.mark.parametrize("name", ["pl", "PL", "pl-PL", "pl_PL.UTF-8", "pol", "Polish", " polski", "Polish (Poland)"])
def test_a_language_in_any_usual_spelling(name):
    assert Pipeline.from_dict({"language": name}).language == "pl"


@pytest.mark.parametrize("name", ["xx", "zz-ZZ", "abc", "Elvish"])
def test_a_made_up_language_is_an_error(name):
    for pipeline in ({"language": name}, {"taggers": {"k": {"language": name}}}):
        with pytest.raises(TagwrightError, match=f"{name}.*no language"):
            Pipeline.from_dict(pipeline)


def test_a_taggers_own_language_wins():
    tagger = Tagger({"language_field": "lang", "taggers": {"own": {"language": "French"}, "other": {}}})
    document = {"text": "journaux", "lang": "ger"}
    assert [text.language for text in tagger.inputs(document)] == ["fr", "de"]
    assert tagger.tag([document])[0]["own"] == ["journal"]


@pytest.mark.parametrize(
    ("fields", "document"),
    [
        (("title.*", "body.*"), {"title": {"fr": "Journaux", "en": "Wolves", "raw": "x"}, "body": [{"en": "Pumps"}]}),
        (("title.*", "body.*"), {"title.fra": "Journaux", "title.en-GB": "Wolves", "body.en": "Pumps"}),
        (("name_*", "story_*"), {"name_fr": "Journaux", "name_en": "Wolves", "story_en": "Pumps", "name_sort": "x"}),
    ],
)
def test_a_wildcard_reads_each_language_by_itself(fields, document):
    text = pickle.loads(pickle.dumps(read_text(document, fields)))
    assert text.parts == (Text("Wolves", "Pumps", "en"), Text("Journaux", "", "fr"))
    check_fields([document], fields)
    assert set(Tagger(fields=fields).tag([document, {}])[0]["keywords"]) == {"wolf", "pump", "journal"}
    assert set(Tagger(fields=fields, top=2).tag([document])[0]["keywords"]) - {"wolf", "pump"} == {"journal"}


def test_a_wildcard_stands_only_for_languages():
    assert named_paths(["title.*", "text"], ["title.raw", "title.de", "title.de.keyword"]) == ["title.de", "text"]
    with pytest.raises(TagwrightError, match=r"title\.raw"):
        check_fields([{"title": {"raw": "x"}}], ["title.*"])
