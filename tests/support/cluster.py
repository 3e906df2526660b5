"""Two real nodes. The first is the only manager, so the cluster lives on without the second.

Both have the ingest plugin. The second looks for its service behind TLS, and with a token.
"""

from contextlib import ExitStack, suppress

import trustme

from tagwright.demo.opensearch import OpenSearch
from tagwright.engine.rest import EngineError


class Cluster:
    def __init__(self, version="3.5"):
        self.nodes = self.first, self.second = OpenSearch(version, plugin=True), OpenSearch(version, plugin=True)
        self.authority = trustme.CA()
        self.first.settings = {"node.name": "first", "cluster.initial_cluster_manager_nodes": ["first"]}
        self.second.settings = {
            "node.name": "second",
            "node.roles": ["data", "ingest"],
            "discovery.seed_hosts": [f"127.0.0.1:{self.first.transport_port}"],
            "tagwright.url": f"https://127.0.0.1:{self.second.service_port}",
            "tagwright.ca_cert": "authority.pem",
        }
        self.second.files["authority.pem"] = self.authority.cert_pem.bytes()
        self.second.secrets["tagwright.token"] = "made-up-token"
        self.engine = self.first.engine()

    def __enter__(self):
        with ExitStack() as started:
            started.callback(self.first.close)
            started.callback(self.second.close)
            self.first.start(wait=False)
            self.second.settings["path.repo"] = self.snapshots = str(self.first.folder / "snapshots")
            self.second.start(wait=False)
            self.wait_until_green()
            self._started = started.pop_all()
        return self

    def __exit__(self, *_):
        self._started.close()

    def wait_until_green(self):
        def green():
            self.second.process.check()
            with suppress(EngineError):
                wanted = {"wait_for_status": "green", "wait_for_nodes": 2, "timeout": "1s"}
                return self.engine.request("GET", "/_cluster/health", **wanted)

        self.first.process.wait_until(green)

    def mend(self):
        """Start the nodes that have been killed."""
        for node in self.nodes:
            if not node.process.running:
                node.start(wait=False)
        self.wait_until_green()

    def put_primaries_on(self, node, target):
        """Fails each primary that is elsewhere, so that its replica is promoted."""
        self.wait_until_green()
        commands = [
            {"cancel": {"index": c["index"], "shard": int(c["shard"]), "node": c["node"], "allow_primary": True}}
            for c in self.engine.request("GET", f"/_cat/shards/{target}", format="json")
            if c["prirep"] == "p" and c["node"] != node.settings["node.name"]
        ]
        self.engine.request("POST", "/_cluster/reroute", {"commands": commands})
        self.wait_until_green()
