"""The keyword methods with their default settings, each loaded when someone first tries it."""

import threading
from collections import defaultdict
from functools import cached_property

from pydantic import BaseModel, Field

from tagwright.errors import TagwrightError
from tagwright.tagging.registry import METHODS, installed, method_type
from tagwright.tagging.tagger import Tagger

DESCRIPTIONS = {
    "auto": "The default. Finds noun phrases, and ranks them with a small trained network. Fast.",
    "tfidf": "Phrases whose words are frequent in this text and rare elsewhere.",
    "textrank": "Links words that stand near each other, and picks the best connected ones.",
    "rake": "Cuts the text at stop words, and favours long phrases. Knows no grammar.",
    "cluster": "Groups phrases by meaning, and takes the most central of each group.",
    "bert": "Asks a language model which phrases are closest in meaning to the whole text. Slow.",
    "weighted-features": "Weighs each word by its frequency, position, length, part of speech and meaning.",
    "word-vectors": "Picks the known keywords that lie nearest to the text's words.",
    "ensemble": "Blends the rankings of several other methods.",
}


class MethodInfo(BaseModel):
    name: str
    description: str
    light: bool = Field(description="False for a method that may download or load a large model.")


class Playground:
    def __init__(self) -> None:
        self._taggers: dict[str, Tagger] = {}
        self._loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @cached_property
    def methods(self) -> list[MethodInfo]:
        """Those that need no model or labels of the user's. One that does can be the server's own pipeline."""
        return [
            MethodInfo(name=name, description=DESCRIPTIONS.get(name, ""), light=entry.extra is None)
            for name, entry in METHODS.items()
            if entry.location.startswith("keywords.") and installed(entry.extra) and not _needs_settings(name)
        ]

    def tagger(self, method: str) -> Tagger:
        names = [info.name for info in self.methods]
        if method not in names:
            raise TagwrightError(f"The playground has no method {method!r:.80}. Choose from: {', '.join(names)}.")
        with self._loading[method]:
            if method not in self._taggers:
                self._taggers[method] = Tagger(method=method)
            return self._taggers[method]


def _needs_settings(method: str) -> bool:
    # Importing torch only to ask would take seconds. If such a method does need one, trying it says so.
    if METHODS[method].extra == "torch":
        return False
    return any(field.is_required() for field in method_type(method).options_type.model_fields.values())
