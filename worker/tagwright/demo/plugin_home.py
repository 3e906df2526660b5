"""A second home for a fetched OpenSearch, with our plugin installed. The first stays as it came."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from tagwright.demo.programs import made_once
from tagwright.errors import TagwrightError
from tagwright.indexing.ingest.building import build, installation, sources

QUICK_JVM = "-XX:TieredStopAtLevel=1"


def home_with_plugin(prefix: Path) -> Path:
    """For the engine in this conda prefix. It is made once for each edition of the plugin, and of hard links."""
    edition = hashlib.sha256(b"".join([version("tagwright").encode(), *map(Path.read_bytes, sources())])).hexdigest()
    engine = installation(prefix)

    def make(home: Path) -> None:
        shutil.copytree(engine.home, home, copy_function=_link, ignore=shutil.ignore_patterns("plugins"))
        (home / "plugins").mkdir()
        (archive := home / "tagwright.zip").write_bytes(build(engine))
        run_tool(home, "plugin", "install", "--batch", archive.as_uri(), env=java_of(prefix))

    return made_once(f"{prefix.name}-plugin-{edition[:12]}", make)


def java_of(prefix: Path) -> dict[str, str]:
    return {"OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm")}


def run_tool(home: Path, name: str, *arguments: str, env: Mapping[str, str], given: str = "") -> None:
    """Runs `opensearch-plugin` or `opensearch-keystore`, with `given` as its input."""
    command = [str(home / f"bin/opensearch-{name}"), *arguments]
    variables = {"PATH": os.defpath, "OPENSEARCH_JAVA_OPTS": QUICK_JVM, **env}
    done = subprocess.run(command, input=given, env=variables, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise TagwrightError(f"opensearch-{name} failed:\n{(done.stdout + done.stderr).strip()[-2000:]}")


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
