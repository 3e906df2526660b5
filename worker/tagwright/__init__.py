"""Keywords and categories for every document in a search index."""

from typing import TYPE_CHECKING, Any

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

__all__ = ["Tagger", "TagwrightError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `tagwright --help` does not wait for NumPy.
    if name == "Tagger":
        from tagwright.tagging.tagger import Tagger

        return Tagger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
