"""The keyword methods with their default settings, each loaded when someone first tries it."""

import threading
from collections import defaultdict

from pydantic import BaseModel, Field

from tagwright.errors import TagwrightError
from tagwright.tagging.registry import METHODS, installed
from tagwright.tagging.tagger import Tagger


class MethodInfo(BaseModel):
    name: str
    light: bool = Field(description="False for a method that may download or load a large model.")


class Playground:
    def __init__(self) -> None:
        # A classifier means nothing without a model or labels. One that the server has shows under its own pipeline.
        self.methods = [
            MethodInfo(name=name, light=entry.extra is None)
            for name, entry in METHODS.items()
            if entry.kind == "keywords" and installed(entry.extra)
        ]
        self._taggers: dict[str, Tagger] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def tagger(self, method: str) -> Tagger:
        names = [info.name for info in self.methods]
        if method not in names:
            raise TagwrightError(f"The playground has no method {method!r:.80}. Choose from: {', '.join(names)}.")
        with self._loading[method]:
            if method not in self._taggers:
                self._taggers[method] = Tagger(method=method)
            return self._taggers[method]
