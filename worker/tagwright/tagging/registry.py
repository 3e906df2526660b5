"""The methods by name. Each is imported on first use, which keeps heavy libraries optional."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tagwright.errors import TagwrightError

if TYPE_CHECKING:
    from tagwright.tagging.method import Method


class Entry(NamedTuple):
    kind: Literal["keywords", "categories"]
    location: str
    extra: str | None = None


METHODS = {
    "auto": Entry("keywords", "auto:Auto"),
    "tfidf": Entry("keywords", "tfidf:TfIdf"),
    "textrank": Entry("keywords", "textrank:TextRank"),
    "rake": Entry("keywords", "rake:Rake"),
    "cluster": Entry("keywords", "cluster:Cluster", "vectors"),
    "bert": Entry("keywords", "bert:Bert", "torch"),
    "weighted-features": Entry("keywords", "weighted_features:WeightedFeatures", "vectors"),
    "word-vectors": Entry("keywords", "word_vectors:WordVectors", "vectors"),
    "ensemble": Entry("keywords", "ensemble:Ensemble"),
    "linear": Entry("categories", "linear:Linear"),
    "svm": Entry("categories", "svm:Svm"),
    "random-forest": Entry("categories", "random_forest:RandomForest"),
    "fasttext": Entry("categories", "fasttext:FastText", "fasttext"),
    "cnn-bilstm": Entry("categories", "cnn_bilstm:CnnBiLstm", "torch"),
    "cnn": Entry("categories", "cnn:Cnn", "torch"),
    "lstm": Entry("categories", "lstm:Lstm", "torch"),
    "transformer": Entry("categories", "transformer:Transformer", "torch"),
    "zero-shot": Entry("categories", "zero_shot:ZeroShot", "torch"),
}

EXTRAS = {
    "vectors": ("gensim", "huggingface_hub", "tokenizers"),
    "fasttext": ("fasttext",),
    "torch": ("torch", "transformers"),
    "web": ("aiohttp", "fastapi", "uvicorn"),
    "demo": ("rattler", "aiohttp", "fastapi", "uvicorn"),
    "aws": ("botocore",),
}


def installed(extra: str | None) -> bool:
    return extra is None or all(importlib.util.find_spec(module) for module in EXTRAS[extra])


def require(extra: str | None, user: str) -> None:
    if not installed(extra):
        raise TagwrightError(f"{user} needs the {extra} extra. In Tagwright's checkout, run: pip install '.[{extra}]'")


def method_type(name: str) -> "type[Method[Any]]":
    if name not in METHODS:
        raise TagwrightError(f"Unknown method {name!r}. Choose from: {', '.join(METHODS)}.")
    kind, location, extra = METHODS[name]
    require(extra, f"The method {name!r}")
    module, attribute = location.split(":")
    found: type[Method[Any]] = getattr(importlib.import_module(f"tagwright.tagging.{kind}.{module}"), attribute)
    return found
