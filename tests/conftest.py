"""Real services for the tests. Each starts on first use, and ENGINE_URL or REDIS_URL names one to use instead."""

import os
import shutil
import sys
import tempfile
import uuid

import pytest

from support.cleanup import delete_all_named
from support.cluster import Cluster
from tagwright.demo.brokers import RabbitMQ, Redis
from tagwright.demo.opensearch import OpenSearch
from tagwright.demo.programs import programs_folder
from tagwright.engine.rest import connect

pytest.register_assert_rewrite("tagwright.contract", "support.golden")

# Every name that this run makes on a server begins with this, so it can share a cluster with real data.
RUN = f"tagwright-test-{uuid.uuid4().hex[:8]}"

# What a user's own cluster needs. Any other setting of theirs would change what the commands under test do.
CONNECTION_SETTINGS = ("USER", "PASSWORD", "API_KEY", "BEARER_TOKEN", "CA_CERT", "CLIENT_", "AWS_")


def pytest_configure(config):
    programs = programs_folder()
    kept = tuple(f"TAGWRIGHT_{name}" for name in CONNECTION_SETTINGS if os.environ.get("ENGINE_URL"))
    for name in [name for name in os.environ if name.startswith("TAGWRIGHT_") and not name.startswith(kept)]:
        del os.environ[name]
    cache = tempfile.mkdtemp(prefix="tagwright-cache-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    os.environ.update(
        TAGWRIGHT_PROGRAMS=str(programs),
        TAGWRIGHT_CACHE=cache,
        TAGWRIGHT_STATE_INDEX=f"{RUN}-state",
        TAGWRIGHT_QUEUE=RUN,
        AWS_EC2_METADATA_DISABLED="true",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel runs, one process takes all the tests of a server, and one all the others of a file."""
    for item in items:
        uses = {"node" if name == "engine_url" else name for name in item.fixturenames}
        item.add_marker(pytest.mark.xdist_group(min(uses & {"cluster", "node"}, default=item.path.stem)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if call.excinfo and "needs gensim" in str(call.excinfo.value) and sys.version_info >= (3, 14):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "gensim has no build for this Python")
    return report


@pytest.fixture(scope="session")
def node():
    """Our own OpenSearch. It has the ingest plugin, which does nothing until a pipeline uses it."""
    if os.environ.get("ENGINE_URL"):
        pytest.skip("ENGINE_URL names an engine that is not known to have our plugin.")
    with OpenSearch(os.environ.get("ENGINE_VERSION") or "3.5", plugin=True) as started:
        yield started


@pytest.fixture(scope="session")
def engine_url(request):
    if url := os.environ.get("ENGINE_URL"):
        yield url
        delete_all_named(connect(url), RUN)
    else:
        yield request.getfixturevalue("node").url


@pytest.fixture(scope="session")
def engine(engine_url):
    return connect(engine_url)


@pytest.fixture(scope="session")
def redis_url():
    if url := os.environ.get("REDIS_URL"):
        yield url
    else:
        with Redis() as broker:
            yield broker.url


@pytest.fixture(scope="session")
def rabbitmq_url():
    with RabbitMQ() as broker:
        yield broker.url


def unique_name(engine):
    name = f"{RUN}-{uuid.uuid4().hex[:8]}"
    yield name
    delete_all_named(engine, name)


@pytest.fixture
def index_name(engine):
    """A new name. Every index, data stream, template and pipeline that begins with it goes after the test."""
    yield from unique_name(engine)


@pytest.fixture(scope="module")
def module_index_name(engine):
    """As `index_name`, for an index that a file's tests share."""
    yield from unique_name(engine)


@pytest.fixture(scope="session")
def cluster():
    """Two nodes of the older OpenSearch that we support, always our own, for tests that break things."""
    with Cluster("2.19") as nodes:
        yield nodes


@pytest.fixture
def cluster_name(cluster):
    """As `index_name`, on `cluster`."""
    yield from unique_name(cluster.engine)
