"""What we conclude from the definition of a user's ingest pipeline."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagwright.engine.ingest import OurPipeline, may_change, our_pipeline, users_pipeline
from tagwright.engine.rest import Engine


def holding(**pipelines):
    definitions = json.dumps({name: {"processors": processors} for name, processors in pipelines.items()}).encode()
    return Engine(lambda *request: definitions)


@pytest.mark.parametrize(
    ("processor", "changes"),
    [
        ({"set": {"field": "seen"}}, False),
        ({"tagwright": {}}, False),
        ({"gsub": {"field": "Text"}}, True),
        ({"remove": {"field": ["seen", "body"]}}, True),
        ({"gsub": {"field": "title_de"}}, True),
        ({"gsub": {"field": "titles"}}, False),
        ({"set": {"field": "_index"}}, True),
        ({"set": {"field": "seen", "on_failure": [{"remove": {"field": "text"}}]}}, True),
        ({"script": "ctx.text = ''"}, True),
        ({"pipeline": {"name": "harmless"}}, False),
        ({"pipeline": {"name": "missing"}}, True),
        ({"pipeline": {"name": "theirs"}}, True),
    ],
)
def test_whether_a_pipeline_may_change_the_text(processor, changes):
    engine = holding(theirs=[processor], harmless=[{"date": {"field": "day"}}])
    assert may_change(engine, "theirs", ["title_*", "text", "body.*"]) == changes


@settings(derandomize=True, max_examples=50)
@given(st.none() | st.text(min_size=1) | st.sampled_from(["strict", "-strict-after-x"]), st.booleans())
def test_our_pipelines_name_tells_what_to_restore(theirs, strict):
    ours = OurPipeline(theirs, strict)
    assert our_pipeline(ours.name) == ours and users_pipeline(ours.name) == theirs
