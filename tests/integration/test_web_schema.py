"""Schemathesis makes valid and invalid requests from the OpenAPI description, and holds each answer against it."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    ignored_auth,
    negative_data_rejection,
    response_schema_conformance,
    status_code_conformance,
)

from support.feeds import backfill, create, put
from support.serving import serving

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
    negative_data_rejection,
    ignored_auth,
]


@pytest.fixture(scope="module")
def described(engine, module_index_name):
    create(engine, module_index_name)
    put(engine, module_index_name, 5)
    backfill(engine, module_index_name)
    with serving(engine, module_index_name, token="sesame", curate=True) as api:
        api.headers["Authorization"] = "Bearer sesame"
        config = schemathesis.Config.from_dict({"phases": {"coverage": {"enabled": False}}})
        yield schemathesis.openapi.from_url(f"{api.url}/openapi.json", config=config)
        assert api.settled() is None


schema = schemathesis.pytest.from_fixture("described")


@schema.parametrize()
@settings(max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
def test_every_answer_is_as_described(case):
    case.call_and_validate(checks=CHECKS, headers={"Authorization": "Bearer sesame"})
