import re
from pathlib import Path

import pytest

from tagwright.tagging.config.pipeline import Pipeline
from tagwright.tagging.config.settings import TaggerSettings
from tagwright.tagging.registry import METHODS, method_type

DOCS = "\n".join(path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "docs").rglob("*.md"))


def undocumented(keys):
    return [key for key in keys if not re.search(rf"`(--set )?{re.escape(key)}(`| ?=)", DOCS)]


def test_every_pipeline_key_is_documented():
    assert undocumented({"format", *Pipeline.model_fields, *TaggerSettings.model_fields} - {"options"}) == []


@pytest.mark.parametrize("name", METHODS)
def test_every_method_and_option_is_documented(name):
    method = method_type(name)
    training = method.training_type.model_fields if method.training_type else ()
    assert undocumented([name, *method.options_type.model_fields, *training]) == []
    assert not method.options_type.model_fields.keys() & TaggerSettings.model_fields.keys()
