import json
import re
from pathlib import Path

from support.library import fill_library

RECIPES = Path(__file__).parents[2] / "docs/reference/recipes.md"


def test_the_recipes_do_what_they_say(engine, index_name):
    fill_library(engine, index_name, shards=1)
    found = {}
    for name, body in re.findall(r"## (.+)\n(?s:.*?)POST /articles/_search\n((?s:.*?))```", RECIPES.read_text("utf-8")):
        reply = engine.request("POST", f"/{index_name}/_search", json.loads(body))
        buckets = reply.get("aggregations", {}).get("tags", {}).get("buckets", [])
        found[name] = sorted(hit["_id"] for hit in reply["hits"]["hits"]), [bucket["key"] for bucket in buckets]
    assert found == {
        "Facets": (["1"], ["heat pump", "winter"]),
        "Completion": ([], ["heat pump"]),
        "Related documents": (["2", "3"], []),
        "Related tags": ([], ["solar panel", "winter"]),
    }
