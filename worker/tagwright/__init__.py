"""Keywords, topics and categories for every document in a search index."""

import importlib
from typing import TYPE_CHECKING, Any

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.learning.learner import LearnOptions, learn
    from tagwright.tagging.method import Method, Options, Tag, Training, TrainingOptions
    from tagwright.tagging.tagger import Tagger
    from tagwright.tagging.text.batch import Batch, Text

__all__ = [
    "Batch",
    "LearnOptions",
    "Method",
    "Options",
    "Tag",
    "Tagger",
    "TagwrightError",
    "Text",
    "Training",
    "TrainingOptions",
    "learn",
]

_MODULES = {"Tagger": "tagger", "Batch": "text.batch", "Text": "text.batch"} | dict.fromkeys(
    ("LearnOptions", "learn"), "learning.learner"
)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `tagwright --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"tagwright.tagging.{_MODULES.get(name, 'method')}"), name)
