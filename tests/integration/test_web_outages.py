"""The server while the engine, or the hub that models come from, is away."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import huggingface_hub
import numpy as np
from playwright.sync_api import expect
from safetensors.numpy import save
from tokenizers import Tokenizer, models

from support.browsing import browser, page  # noqa: F401
from support.feeds import backfill, document, put
from support.relays import HttpRelay, TcpRelay
from support.serving import Api, needs_open_engine, serving
from tagwright.engine.rest import connect
from tagwright.tagging.embeddings import hub

COMMIT = "c" * 40


def test_the_status_view_recovers_from_an_outage_and_shows_a_pause(page, engine, engine_url, index_name):  # noqa: F811
    needs_open_engine(engine_url)
    put(engine, index_name, {"1": document(1), "empty": {"text": ""}})
    backfill(engine, index_name)
    with (
        TcpRelay(urlsplit(engine_url).port) as relay,
        serving(connect(f"http://127.0.0.1:{relay.port}"), index_name) as api,
    ):
        page.clock.install()
        page.goto(f"{api.url}/?view=status")
        expect(page.locator(".progress h2")).to_have_text("Up to date")
        expect(page.locator(".figures dd")).to_contain_text(["1", "1", "0", "0"])
        relay.state = "dropping"
        page.clock.fast_forward(3000)
        expect(page.get_by_role("alert")).to_contain_text("Cannot reach the engine")
        assert [api.get(path).status_code for path in ("/search", "/health")] == [503, 503]
        assert api.post("/tag", json=document(1)).json()["keywords"]
        engine.request("PUT", f"/{index_name}/_settings", {"index.blocks.write": True})
        relay.state = "open"
        page.clock.fast_forward(3000)
        expect(page.locator(".progress h2")).to_contain_text("Paused")
        assert api.read("/search")["total"] == 2


class Hub(HttpRelay):
    """Holds one tiny model. It answers once it is `released`, and then only while it is `up`."""

    def __init__(self):
        self.own = threading.local()
        super().__init__(self.serve)
        words = ["[UNK]", *document(1)["text"].lower().replace(".", "").split()]
        vocabulary = {word: number for number, word in enumerate(dict.fromkeys(words))}
        self.files = {
            "config.json": b"{}",
            "tokenizer.json": Tokenizer(models.WordLevel(vocabulary, "[UNK]")).to_str().encode(),
            "model.safetensors": save({"embeddings": np.eye(len(vocabulary), dtype=np.float32)}),
        }
        self.asked, self.released, self.up = threading.Event(), threading.Event(), False

    headers = property(lambda self: {"x-repo-commit": COMMIT, "etag": self.own.etag}, lambda self, _: None)

    def serve(self, request):
        self.asked.set()
        assert self.released.wait(120)
        name = request.path.rpartition("/")[2]
        self.own.etag = hashlib.sha1(name.encode()).hexdigest()
        if not self.up:
            return 404, {"error": "The hub is away."}
        if "/tree/" in request.path:
            oids = {name: hashlib.sha1(name.encode()).hexdigest() for name in self.files}
            return 200, [{"type": "file", "path": n, "size": len(self.files[n]), "oid": oids[n]} for n in oids]
        about = {"id": hub.MULTILINGUAL_MODEL, "sha": COMMIT, "siblings": [{"rfilename": n} for n in self.files]}
        return 200, self.files.get(name) or json.dumps(about).encode()


def test_the_playgrounds_first_download_holds_up_nothing_else_and_can_be_tried_again(monkeypatch, tmp_path):
    trial = document(1) | {"method": "cluster"}
    with Hub() as models_hub, serving() as api, Api(api.url) as other, ThreadPoolExecutor() as pool:
        download = partial(huggingface_hub.snapshot_download, endpoint=models_hub.url, cache_dir=tmp_path, token=False)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
        monkeypatch.setattr(hub, "_note", lambda source: tmp_path / hashlib.sha1(source.encode()).hexdigest())
        first = pool.submit(other.post, "/playground", json=trial)
        assert models_hub.asked.wait(120)
        assert api.post("/playground", json=trial | {"method": "rake"}).json()["tags"]["keywords"]
        models_hub.released.set()
        assert "Cannot get the model" in first.result().json()["detail"]
        models_hub.up = True
        assert api.post("/playground", json=trial).json()["tags"]["keywords"]
        assert any(request.path.endswith("model.safetensors") for request in models_hub.seen)
