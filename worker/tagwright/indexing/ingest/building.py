"""Builds the ingest plugin for one installation of OpenSearch, which loads only plugins made for its own version."""

import io
import os
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from string import Template
from typing import NamedTuple

from tagwright import locations
from tagwright.errors import TagwrightError

OLDEST = (2, 19)
DESCRIPTOR, POLICY = "plugin-descriptor.properties", "plugin-security.policy"


class Installation(NamedTuple):
    """`java` is the oldest Java that runs this engine."""

    home: Path
    version: str
    java: str

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(map(int, self.version.split(".")[:2]))


def installation(home: Path) -> Installation:
    """The engine in this folder. Its own modules say which versions a plugin has to declare."""
    for folder in (home, home / "libexec", home / "libexec/opensearch"):
        for descriptor in sorted(folder.glob(f"modules/*/{DESCRIPTOR}")):
            declared = dict(re.findall(r"^([\w.]+)=(.*?)\s*$", descriptor.read_text(errors="replace"), re.MULTILINE))
            if "elasticsearch.version" in declared:
                raise TagwrightError(
                    f"{home} holds Elasticsearch. The plugin is for OpenSearch: see docs/guides/ingestion.md."
                )
            if "opensearch.version" in declared:
                found = Installation(folder.resolve(), declared["opensearch.version"], declared["java.version"])
                if found.release < OLDEST:
                    raise TagwrightError(f"{home} holds OpenSearch {found.version}. The plugin needs 2.19 or later.")
                return found
    raise TagwrightError(
        f"There is no OpenSearch in {home}. Name the folder that holds its lib and modules, such as "
        "/usr/share/opensearch."
    )


def sources() -> list[Path]:
    return sorted(path for path in locations.shipped("plugin").rglob("*") if path.is_file())


def build(engine: Installation) -> bytes:
    """The zip file that `opensearch-plugin install` takes. The same engine and JDK give the same bytes."""
    folder = locations.shipped("plugin")
    descriptor = Template((folder / DESCRIPTOR).read_text()).substitute(
        version=version("tagwright"), engine=engine.version, java=engine.java
    )
    policy = (folder / POLICY).read_text().splitlines(keepends=True)
    # OpenSearch 3 has no security manager, and guards only files and sockets.
    needed = [line for line in policy if engine.release < (3,) or "RuntimePermission" not in line]
    jar = _zipped(_compiled(engine))
    return _zipped({DESCRIPTOR: descriptor.encode(), POLICY: "".join(needed).encode(), "tagwright.jar": jar})


def _compiler(home: Path) -> Path:
    """The engine's own: the one that its start script is told to use, or else the one that it came with."""
    beside = (home / "jdk", home / "jdk.app/Contents/Home", home.parent.parent / "lib/jvm")  # The last is conda's.
    for jdk in (os.environ.get("OPENSEARCH_JAVA_HOME"), *beside, os.environ.get("JAVA_HOME")):
        for name in ("javac", "javac.exe"):
            if jdk and (javac := Path(jdk, "bin", name)).is_file():
                return javac
    raise TagwrightError(f"There is no Java compiler in {home / 'jdk'}. Name a JDK's folder in OPENSEARCH_JAVA_HOME.")


def _compiled(engine: Installation) -> dict[str, bytes]:
    javac = _compiler(engine.home)
    libraries = os.pathsep.join(map(str, sorted(engine.home.glob("lib/*.jar"))))
    with tempfile.TemporaryDirectory(prefix="tagwright-plugin-") as out:
        command: list[str | Path] = [javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-d", out]
        command += ["-Xlint:all", "-Werror", "-proc:none", "-encoding", "UTF-8", "--release", engine.java]
        command += ["-classpath", libraries, *(path for path in sources() if path.suffix == ".java")]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise TagwrightError(f"Cannot run {javac}: {error.strerror}. Name a JDK in OPENSEARCH_JAVA_HOME.") from None
        if done.returncode:
            output = (done.stdout + done.stderr).strip()[:4000]
            raise TagwrightError(f"{javac} cannot build the plugin for OpenSearch {engine.version}:\n{output}")
        return {path.relative_to(out).as_posix(): path.read_bytes() for path in sorted(Path(out).rglob("*.class"))}


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
