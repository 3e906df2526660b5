"""`tagwright plugin`. That what it builds installs and runs is shown by every node of the tests."""

import zipfile

import pytest

from support.sample_index import tagwright
from tagwright import TagwrightError
from tagwright.demo.opensearch import PACKAGES
from tagwright.demo.programs import installed
from tagwright.indexing.ingest.building import build, installation


def test_it_builds_for_exactly_that_engine_and_asks_for_one_permission(tmp_path):
    said = tagwright("plugin", installed(*PACKAGES["3.5"]) / "libexec/opensearch", "--out", out := tmp_path / "p.zip")
    assert out.as_uri() in said
    with zipfile.ZipFile(out) as archive:
        assert "opensearch.version=3.5.0\n" in archive.read("plugin-descriptor.properties").decode()
        assert archive.read("plugin-security.policy").decode().count("permission ") == 1


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("", "no OpenSearch in"),
        ("elasticsearch.version=8.19.0", "holds Elasticsearch"),
        ("opensearch.version=2.9.0\njava.version=11", "needs 2.19"),
        ("opensearch.version=3.5.0\njava.version=21", "no Java compiler"),
    ],
)
def test_a_wrong_home_is_explained(tmp_path, monkeypatch, declared, message):
    for name in ("JAVA_HOME", "OPENSEARCH_JAVA_HOME"):
        monkeypatch.delenv(name, raising=False)
    (module := tmp_path / "modules/reindex").mkdir(parents=True)
    (module / "plugin-descriptor.properties").write_text(declared)
    with pytest.raises(TagwrightError, match=message):
        build(installation(tmp_path))
