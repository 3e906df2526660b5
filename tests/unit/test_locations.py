"""The cache, on machines where its usual place cannot be written. A file in a folder's place stops root too."""

import os
import tempfile

import pytest

from tagwright import TagwrightError, locations


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    (blocked := tmp_path / "blocked").touch()
    monkeypatch.delenv("TAGWRIGHT_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(blocked))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"tagwright-{os.geteuid()}"


def test_without_a_home_the_cache_is_a_private_temporary_folder(homeless, monkeypatch):
    assert locations.cache("files") == homeless / "files"
    assert homeless.stat().st_mode & 0o777 == 0o700
    monkeypatch.setenv("TAGWRIGHT_CACHE", os.environ["HOME"])
    assert locations.cache("files") == homeless / "files"


def test_a_folder_that_others_can_write_to_is_not_used(homeless):
    homeless.mkdir()
    homeless.chmod(0o777)
    with pytest.raises(TagwrightError, match="Set TAGWRIGHT_CACHE"):
        locations.cache("files")
