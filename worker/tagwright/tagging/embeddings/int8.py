"""An encoder in 8-bit integers, for a CPU: exported to ONNX, and quantised and run by ONNX Runtime.

That takes a few seconds, so the result is kept in the cache.
"""

import copy
import hashlib
import logging
import os
import platform
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# Its builds report their use to Microsoft, unless this is set when they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
import torch
import transformers

from tagwright import locations
from tagwright.tagging.embeddings.devices import cpu_has

log = logging.getLogger(__name__)

KEPT_MODELS = 12
# Tracing can fix a length or a branch for good. So the result is compared with PyTorch's, on another length.
_TRACED_TOKENS, _CHECKED_TOKENS, _LEAST_COSINE = 7, 19, 0.9
# PyTorch's exporter keeps its state in global variables.
_exporting = threading.Lock()


class Int8Model:
    """Reads one sequence at a time, on one thread, so that its states depend on nothing else."""

    def __init__(self, embeddings: Any, graph: bytes) -> None:
        self._embeddings = embeddings
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        # That fused step is slower than its parts.
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def __call__(self, ids: Any) -> Any:
        """From ids [1, tokens] to states [1, tokens, dimensions]."""
        return torch.from_numpy(self._session.run(None, {"vectors": self._embeddings(ids).numpy()})[0])


def quantised(network: Any) -> Int8Model | None:
    """`network` is an `encoder.States`. None for a model that ONNX cannot express, which then stays in floats."""
    embeddings = network.model.get_input_embeddings()
    try:
        path = locations.cache("encoders") / f"{_digest(network)}.onnx"
        # A file that is missing or damaged is made again.
        with suppress(Exception):
            model = Int8Model(embeddings, path.read_bytes())
            path.touch()
            return model
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            made = _made(network, Path(folder))
            _check(model := Int8Model(embeddings, made.read_bytes()), network)
            made.replace(path)
    except Exception as error:  # Each of the libraries has errors of its own.
        log.warning("This encoder runs in floats, which is slower. It cannot be quantised: %.200s", error)
        return None
    with suppress(OSError):
        for unused in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[:-KEPT_MODELS]:
            unused.unlink()
    return model


def _overflows() -> bool:
    """Without VNNI, an x86 processor adds two products in 16 bits. Weights of 7 bits are then safe."""
    return platform.machine().lower() in ("x86_64", "amd64") and not cpu_has("vnni")


def _digest(network: Any) -> str:
    versions = [library.__version__ for library in (torch, transformers, onnxruntime)]
    about = [versions, _overflows(), network.layers, type(network.model), network.model.config.to_json_string()]
    digest = hashlib.sha256(Path(__file__).read_bytes() + repr(about).encode())
    words = network.model.get_input_embeddings().weight
    for name, weight in network.named_parameters():
        # BERT's pooling layer is never read, and starts at random where a checkpoint has none.
        if weight is not words and ".pooler." not in name:
            digest.update(weight.contiguous().numpy().data)
    return digest.hexdigest()[:32]


class _ByToken(torch.nn.Module):
    """A linear layer that sees each token scaled to one size. With one scale for all, the weak ones would be lost."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, inputs: Any) -> Any:
        size = inputs.abs().amax(-1, keepdim=True).clamp(min=1e-12)
        product = (inputs * size.reciprocal()) @ self.linear.weight.t() * size
        return product if self.linear.bias is None else product + self.linear.bias


def _made(network: Any, folder: Path) -> Path:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    traced = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for parent in list(traced.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear:
                setattr(parent, name, _ByToken(child))
    floats, integers, free = folder / "floats.onnx", folder / "integers.onnx", {1: "tokens"}
    with _exporting, _quiet():
        # PyTorch's newer exporter would need `onnxscript` too.
        torch.onnx.export(
            traced,
            (network.model.get_input_embeddings()(_some_ids(network, _TRACED_TOKENS)),),
            str(floats),
            input_names=["vectors"],
            output_names=["states"],
            dynamic_axes={"vectors": free, "states": free},
            opset_version=17,
            dynamo=False,
        )
        quantize_dynamic(
            floats, integers, ["MatMul"], per_channel=True, reduce_range=_overflows(), weight_type=QuantType.QInt8
        )
    return integers


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser gives advice through the root logger, which would also set up logging for the whole program."""
    root, handler = logging.getLogger(), logging.NullHandler()

    def is_others(record: logging.LogRecord) -> bool:
        return "onnxruntime" not in record.pathname

    root.addHandler(handler)
    root.addFilter(is_others)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        root.removeFilter(is_others)
        root.removeHandler(handler)


def _some_ids(network: Any, count: int) -> Any:
    words = len(network.model.get_input_embeddings().weight)
    return torch.from_numpy(np.random.default_rng(0).integers(words // 2, words, (1, count)))


def _check(model: Int8Model, network: Any) -> None:
    ids = _some_ids(network, _CHECKED_TOKENS)
    expected = network(network.model.get_input_embeddings()(ids))
    if not torch.cosine_similarity(model(ids).flatten(), expected.flatten(), dim=0) >= _LEAST_COSINE:
        raise ValueError("its results differ from PyTorch's")
