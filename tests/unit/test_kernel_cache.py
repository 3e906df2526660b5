"""Compiled code is reused by the next process, and never outlives its sources."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tagwright

PROBE = """
from tagwright.tagging.constant import VALUE
from tagwright.tagging.compute.kernels import kernel

@kernel
def plus(number):
    return number + VALUE
"""
RUN = "from tagwright.tagging.probe import plus; print(plus({}), 'loaded' if plus.stats.cache_hits else 'compiled')"


@pytest.fixture
def package(tmp_path):
    """The modules that the cache needs, with one kernel that reads a constant of another file."""
    source, copy = Path(tagwright.__file__).parent, tmp_path / "tagwright"
    (copy / "tagging/compute").mkdir(parents=True)
    compute = ("tagging/compute/kernels.py", "tagging/compute/machine_code.py")
    for name in ("__init__.py", "errors.py", "locations.py", *compute):
        shutil.copy(source / name, copy / name)
    (copy / "tagging/probe.py").write_text(PROBE)
    (copy / "tagging/constant.py").write_text("VALUE = 1")
    return copy


def run(package, number=1, **env):
    own = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")} | env
    command = [sys.executable, "-B", "-c", RUN.format(number)]
    return subprocess.run(
        command, cwd=package.parent, env=own, capture_output=True, text=True, check=True
    ).stdout.strip()


def test_an_upgrade_of_another_file_renews_the_code(package):
    assert [run(package), run(package)] == ["2 compiled", "2 loaded"]
    (package / "tagging/constant.py").write_text("VALUE = 5")
    assert run(package) == "6 compiled"


def test_code_that_another_process_left_under_the_same_name_is_not_run(package):
    run(package, 1), run(package, 1.5)
    for_integers, for_floats = sorted(package.rglob("*.nbc"))
    shutil.copy(for_integers, for_floats)
    assert run(package, 1.5) == "2.5 compiled"


def test_installed_code_is_loaded_where_no_folder_can_be_written(package):
    run(package)
    (package / "shipped").mkdir()
    (package / "tagging/__pycache__").rename(package / "shipped/kernels")
    # A file in a folder's place stops root too.
    (blocked := package / "tagging/__pycache__").touch()
    homeless = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert [run(package, 1, **homeless), run(package, 1.5, **homeless)] == ["2 loaded", "2.5 compiled"]


def test_code_without_bounds_checks_is_not_run_in_place_of_checked_code(package):
    assert [run(package), run(package, NUMBA_BOUNDSCHECK="1")] == ["2 compiled", "2 compiled"]


def test_kernels_run_on_a_numba_whose_private_names_have_gone(monkeypatch, caplog):
    from tagwright.tagging.compute.kernels import kernel

    monkeypatch.delattr("numba.core.caching.InTreeCacheLocator")
    monkeypatch.delitem(sys.modules, "tagwright.tagging.compute.machine_code", raising=False)
    with caplog.at_level("WARNING"):
        assert kernel(lambda number: number + 1)(1) == 2
    assert "starts slowly" in caplog.text
