"""The methods by name: ours, and those that other packages add. Each is imported on first use."""

import importlib
import importlib.util
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from tagwright.tagging.method import Method

ENTRY_POINTS = "tagwright.methods"


class Entry(NamedTuple):
    """`location` is a module under `tagwright.tagging` and a class in it. `extra` is the one that the module needs."""

    location: str
    extra: str | None = None


METHODS = {
    "auto": Entry("keywords.auto:Auto"),
    "tfidf": Entry("keywords.tfidf:TfIdf"),
    "textrank": Entry("keywords.textrank:TextRank"),
    "rake": Entry("keywords.rake:Rake"),
    "cluster": Entry("keywords.cluster:Cluster", "vectors"),
    "bert": Entry("keywords.bert:Bert", "torch"),
    "weighted-features": Entry("keywords.weighted_features:WeightedFeatures", "vectors"),
    "word-vectors": Entry("keywords.word_vectors:WordVectors", "vectors"),
    "ensemble": Entry("keywords.ensemble:Ensemble"),
    "fitted": Entry("keywords.fitted.fitted_keywords:FittedKeywords"),
    "topics": Entry("topics.assigning:Topics"),
    "linear": Entry("categories.linear:Linear"),
    "svm": Entry("categories.svm:Svm"),
    "random-forest": Entry("categories.random_forest:RandomForest"),
    "fasttext": Entry("categories.fasttext:FastText", "fasttext"),
    "cnn-bilstm": Entry("categories.cnn_bilstm:CnnBiLstm", "torch"),
    "cnn": Entry("categories.cnn:Cnn", "torch"),
    "lstm": Entry("categories.lstm:Lstm", "torch"),
    "transformer": Entry("categories.transformer:Transformer", "torch"),
    "zero-shot": Entry("categories.zero_shot:ZeroShot", "torch"),
    "entities": Entry("entities.named_entities:Entities"),
}

EXTRAS = {
    "vectors": ("huggingface_hub", "tokenizers"),
    "gensim": ("gensim",),
    "fasttext": ("fasttext",),
    "torch": ("torch", "transformers", "onnx", "onnxruntime"),
    "spacy": ("spacy",),
    "web": ("aiohttp", "fastapi", "uvicorn"),
    "demo": ("rattler", "aiohttp", "fastapi", "uvicorn"),
    "aws": ("botocore",),
}


def installed(extra: str | None) -> bool:
    return extra is None or all(importlib.util.find_spec(module) for module in EXTRAS[extra])


def require(extra: str | None, user: str) -> None:
    if extra == "gensim" and not installed(extra):
        # It is part of the vectors extra, on the Pythons that it has builds for.
        raise TagwrightError(f"{user} needs gensim: pip install '.[vectors]', with Python 3.13 or older.")
    if not installed(extra):
        raise TagwrightError(f"{user} needs the {extra} extra. In Tagwright's checkout, run: pip install '.[{extra}]'")


def method_type(name: str) -> "type[Method[Any]]":
    if name not in METHODS:
        return _outside_method(name)
    location, extra = METHODS[name]
    require(extra, f"The method {name!r}")
    module, attribute = location.split(":")
    found: type[Method[Any]] = getattr(importlib.import_module(f"tagwright.tagging.{module}"), attribute)
    return found


@cache
def outside_methods() -> dict[str, "EntryPoint"]:
    """Those of other installed packages. They cannot take one of our names."""
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS) if point.name not in METHODS}


def _outside_method(name: str) -> "type[Method[Any]]":
    from tagwright.tagging.method import Method

    if (point := outside_methods().get(name)) is None:
        raise TagwrightError(
            f"Unknown method {name!r}. Install its package, or choose from: {', '.join(METHODS | outside_methods())}."
        )
    try:
        found = point.load()
    except Exception as error:  # Importing another package's module can raise anything.
        raise TagwrightError(f"Cannot load the method {name!r} from {point.value}: {error!r}. Reinstall it.") from error
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise TagwrightError(f"The method {name!r} names {point.value}, which is no subclass of tagwright.Method.")
    return found
