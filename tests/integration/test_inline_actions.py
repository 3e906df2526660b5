import copy
import json
import uuid
from datetime import date

import numpy as np
import pytest
from opensearchpy import helpers

from support.feeds import backfill, create, document, keywords, sources, writes, wrongly_tagged
from support.serving import store_job
from tagwright import TagwrightError
from tagwright.engine.access.connection import open_client
from tagwright.indexing.curate.curation import Curation
from tagwright.indexing.write.field_mapping import our_mapping
from tagwright.inline import tagged


@pytest.fixture
def client(engine_url):
    return open_client(engine_url)


@pytest.fixture
def index(engine, index_name):
    create(engine, index_name, 2)
    store_job(engine, index_name, fields="title,text", top=3)
    return index_name


def test_every_form_of_action_gets_the_workers_tags(engine, client, index):
    actions = [
        {"_index": index, "_id": "nested", "_source": document(0)},
        {"_op_type": "create", "_id": 1, **document(1, day=date(2026, 1, 1), vector=np.ones(2))},
        {"_id": uuid.UUID(int=2), "_source": json.dumps(document(2))},
        json.dumps(document(3)),
        {"title": ("Heat pumps", "Coral reefs"), "text": "神经网络是机器学习的一种模型。"},
        document(5, autotags={"keywords": ["stale"]}),
    ]
    given = repr(actions)
    assert helpers.bulk(client, tagged(client, actions, index=index, batch_size=4), index=index) == (6, [])
    assert repr(actions) == given
    assert wrongly_tagged(engine, index, fields="title,text", top=3) == []
    before = writes(engine, index)
    assert backfill(engine, index).tagged == 0
    assert writes(engine, index) == before


def test_corrections_apply(engine, client, index):
    curation = Curation(engine, index)
    curation.merge("keywords", "heat pump", "Heating")
    curation.add(index, "7", None, "keywords", "by hand")
    helpers.bulk(client, tagged(client, [{"_index": index, "_id": 7, "title": "Heat pumps", "text": "A heat pump."}]))
    assert keywords(engine, index)["7"][:2] == ["by hand", "Heating"]
    assert backfill(engine, index).tagged == 0


def test_a_data_stream_is_tagged_in_the_pipelines_own_field(engine, client, index_name, tmp_path):
    (config := tmp_path / "p.toml").write_text('output = "labels"\n[taggers.keywords]')
    template = {"index_patterns": [index_name], "data_stream": {}}
    template["template"] = {"mappings": our_mapping(["keywords"], "labels")}
    engine.request("PUT", f"/_index_template/{index_name}", template)
    engine.request("PUT", f"/_data_stream/{index_name}")
    store_job(engine, index_name, config=str(config))
    source = document(1) | {"@timestamp": "2026-01-01"}
    given = [source, json.dumps(source), source | {"labels.keywords": ["flat"]}]
    actions = [{"_op_type": "create", "_index": index_name, "_id": n, "_source": s} for n, s in enumerate(given)]
    helpers.bulk(client, tagged(client, actions))
    found = sources(engine, index_name)
    assert found["0"]["labels"]["keywords"] and found["0"] == found["1"] and "autotags" not in found["0"]
    assert found["2"] == given[2]


def test_updates_and_deletes_pass_unchanged(client, index):
    actions = [{"_op_type": "update", "_id": "1", "doc": document(1)}, {"_op_type": "delete", "_id": "2"}]
    assert list(tagged(client, copy.deepcopy(actions), index=index)) == actions


def test_a_generator_is_read_a_batch_at_a_time_and_may_reuse_its_dictionary(client, index):
    taken = []

    def actions():
        action = {"_index": index, "_source": {}}
        for number in range(1000):
            taken.append(number)
            action["_source"].update(document(number), number=number)
            yield action

    stream = tagged(client, actions(), batch_size=3)
    assert [next(stream)["_source"]["number"] for _ in range(3)] == taken == [0, 1, 2]


def test_without_a_job_documents_are_indexed_untagged_with_one_warning(engine, client, index_name, caplog):
    caplog.set_level("WARNING", "tagwright.inline")
    create(engine, index_name)
    helpers.bulk(client, tagged(client, [document(0), document(1)], index=index_name, batch_size=1), index=index_name)
    assert ["autotags" in source for source in sources(engine, index_name).values()] == [False, False]
    assert caplog.text.count("--inline") == 1


def test_a_forgotten_index_is_named(client):
    with pytest.raises(TagwrightError, match="index=NAME"):
        list(tagged(client, [document(0)]))
