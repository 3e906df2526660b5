"""Text as PDFs, wikis and content systems give it, in many languages, and the tags that it must and must not get."""

import json
import re
from pathlib import Path

import pytest

from tagwright.tagging.tagger import Tagger

LINES = (Path(__file__).parent / "stored/real_text_cases.jsonl").read_text(encoding="utf-8").strip().split("\n")
CASES = [json.loads(line) for line in LINES]


@pytest.fixture(scope="module")
def keywords():
    return {case["id"]: row["keywords"] for case, row in zip(CASES, Tagger().tag(CASES), strict=True)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(keywords, case):
    tags = keywords[case["id"]]
    for wanted in case["want"]:
        whole = rf"(?<![^ \u4e00-\u9fff]){re.escape(wanted)}(?![^ \u4e00-\u9fff])"
        assert any(re.search(whole, tag) for tag in tags), (wanted, tags)
    assert not [tag for tag in tags if case.get("empty") or any(re.fullmatch(never, tag) for never in case["never"])]
    assert len(set(tags)) == len(tags)


@pytest.mark.parametrize("method", ["auto", "tfidf", "textrank", "rake"])
def test_no_method_emits_a_secret_and_technical_names_stay(method):
    names = "The sha256 check failed. So did log4j, for CVE-2021-44228."
    *secret, technical = Tagger(method=method, top=50).scored([*(c for c in CASES if "secret" in c["id"]), names])
    assert not re.search("83jd|autumn2031|plum7|quince4", repr(secret), re.IGNORECASE)
    assert all(name in repr(technical) for name in ("sha256", "log4j"))
