"""Installed outside the checkout, as a wheel that pip built from a git URL, the package has all that it needs."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from support.sample_index import assert_sample_tagged, index_sample

CHECKOUT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def git_url(folder):
    """A repository of the files as they are now, which also shows that .gitignore hides nothing needed."""
    run("git", "init", "--quiet", "--bare", folder)
    git = ("git", "--git-dir", folder, "--work-tree", CHECKOUT, "-c", "user.name=test", "-c", "user.email=")
    run(*git, "add", ".", cwd=CHECKOUT)
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Snapshot")
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """An environment that borrows our dependencies. Our editable install is a .pth file, which it does not read."""
    folder = tmp_path_factory.mktemp("elsewhere")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder, packages


def test_the_installed_package_tags_an_index(elsewhere, engine, engine_url, index_name, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    folder, packages = elsewhere
    python = folder / "bin/python"
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, git_url(tmp_path / "source"))
    run(python, *PIP[1:], "install", *OFFLINE, "--ignore-installed", *tmp_path.glob("*.whl"))
    assert run(python, "-c", "import tagwright; print(tagwright.__file__)", cwd=folder).startswith(str(packages))
    assert (packages / "tagwright/demo/sample.jsonl").exists()
    assert (packages / "tagwright/shipped/plugin/plugin-descriptor.properties").exists()

    index_sample(engine, index_name)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    command = (folder / "bin/tagwright", "backfill", index_name, "--url", engine_url, "--settle", "0", "--workers", "1")
    run(*command, cwd=folder, env=env)
    assert_sample_tagged(engine, index_name)
    assert not list((tmp_path / "compiled").rglob("*.nbc")), "the kernels were compiled during installation"
