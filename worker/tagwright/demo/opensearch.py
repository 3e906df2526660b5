"""A real OpenSearch node for the demo and the tests."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tagwright.demo.plugin_home import home_with_plugin, java_of, run_tool
from tagwright.demo.process import free_port
from tagwright.demo.programs import installed
from tagwright.demo.server import Server
from tagwright.engine.access.connection import open_client
from tagwright.engine.rest import Engine, EngineError
from tagwright.errors import TagwrightError

PACKAGES = {"3.5": ("opensearch=3.5.0",), "2.19": ("opensearch=2.19.1", "openjdk=21")}

# The optimising compiler and a concurrent collector take more processor time than a short-lived node wins back.
SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-AlwaysPreTouch")


class OpenSearch(Server):
    """One node, alone unless its `settings` are replaced before the start. For a benchmark, set `short_lived=False`.

    With `plugin` it has our ingest plugin, which looks for `tagwright serve` on `service_port`. `secrets` go into its
    keystore, and `files` into its config folder.
    """

    name = "OpenSearch"

    def __init__(
        self, version: str = "3.5", *, heap_mb: int = 512, short_lived: bool = True, plugin: bool = False
    ) -> None:
        if version not in PACKAGES:
            raise TagwrightError(f"Cannot start OpenSearch {version!r}. Choose from {', '.join(PACKAGES)}.")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.transport_port = free_port()
        self.settings: dict[str, Any] = {"discovery.type": "single-node"}
        self.service_port = free_port()
        self.secrets: dict[str, str] = {}
        self.files: dict[str, bytes] = {}
        self._version, self._plugin = version, plugin
        self._jvm_options = [f"-Xms{heap_mb}m", f"-Xmx{heap_mb}m", *(SHORT_LIVED if short_lived else ())]
        self._short_lived = short_lived

    def configure(self, folder: Path) -> tuple[Sequence[str | Path], Mapping[str, str]]:
        prefix = installed(*PACKAGES[self._version])
        home, config = prefix / "libexec/opensearch", folder / "config"
        home = home_with_plugin(prefix) if self._plugin else home
        (home / "plugins").mkdir(exist_ok=True)
        (home / "plugins").chmod(0o755)
        shutil.copytree(home / "config", config)
        settings = {
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": self.transport_port,
            "path.data": str(folder / "data"),
            "path.logs": str(folder / "logs"),
            "path.repo": str(folder / "snapshots"),
            # On a nearly full disk the watermarks would make every index read-only.
            "cluster.routing.allocation.disk.threshold_enabled": False,
            # A small heap is often nearly full just before a collection, which would trip the breaker.
            "indices.breaker.total.use_real_memory": False,
            **({"tagwright.url": f"http://127.0.0.1:{self.service_port}"} if self._plugin else {}),
            **self.settings,
        }
        (config / "opensearch.yml").write_text("".join(f"{key}: {json.dumps(v)}\n" for key, v in settings.items()))
        # The stock options write logs and dumps inside the installation, which the node may only read.
        unwanted = re.compile(r"logs/|HeapDump|^-Xm[sx]" + ("|G1|InitiatingHeap" if self._short_lived else ""))
        stock = [line for line in (config / "jvm.options").read_text().splitlines() if not unwanted.search(line)]
        (config / "jvm.options").write_text("\n".join([*stock, *self._jvm_options, ""]))
        (folder / "tmp").mkdir()
        env = java_of(prefix) | {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_TMPDIR": str(folder / "tmp")}
        for name, content in self.files.items():
            (config / name).write_bytes(content)
        for name, secret in self.secrets.items():
            run_tool(home, "keystore", "add", "--stdin", "--force", name, env=env, given=secret)
        return [home / "bin/opensearch"], env

    def ready(self) -> bool:
        try:
            self.engine().request("GET", "/_cluster/health", wait_for_status="yellow", timeout="1s")
        except EngineError:
            return False
        return True

    def engine(self) -> Engine:
        return Engine.over(open_client(self.url, {}))
