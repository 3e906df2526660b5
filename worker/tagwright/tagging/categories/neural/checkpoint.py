"""A training run on disk, so that the same command goes on from where it was stopped."""

import logging
import time
from contextlib import suppress
from typing import Any

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from tagwright import locations

log = logging.getLogger(__name__)

KEPT_SECONDS = 14 * 24 * 3600


class Epoch(msgspec.Struct):
    epoch: int
    loss: float
    held_out_loss: float
    held_out_accuracy: float


class Run(msgspec.Struct):
    """How far training has come."""

    steps: int = 0
    epoch_loss: float = 0.0  # summed over the documents seen in this epoch
    history: list[Epoch] = []


class Checkpoint:
    """`key` covers the data, the settings and the starting weights, so no run resumes from another's."""

    def __init__(self, key: str, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer) -> None:
        self.path = locations.cache("checkpoints") / f"{key}.safetensors"
        self.partial = self.path.with_suffix(".partial")
        self.weights = weights
        self.optimizer = optimizer
        # A transformer's takes over a gigabyte, and a run that was given up never comes back for it.
        for other in self.path.parent.iterdir():
            with suppress(OSError):
                if other != self.path and time.time() - other.stat().st_mtime > KEPT_SECONDS:
                    other.unlink()

    def save(self, run: Run) -> None:
        tensors = {f"weights/{name}": weight for name, weight in self.weights.items()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{name}": value for name, value in state.items()}
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        try:
            save_file(tensors, self.partial, {"run": msgspec.json.encode(run).decode()})
            self.partial.replace(self.path)
        except (OSError, SafetensorError) as error:
            log.warning("Training goes on without a checkpoint, as %s cannot be written: %s", self.path, error)

    def resume(self) -> Run:
        """Put the saved weights and optimiser state in place. With nothing saved, a run at its start."""
        try:
            with safe_open(self.path, "pt") as file:
                run = msgspec.json.decode(file.metadata()["run"], type=Run)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        except (OSError, SafetensorError, msgspec.DecodeError):
            return Run()
        state: dict[int, dict[str, Any]] = {}
        for key, tensor in tensors.items():
            kind, name = key.split("/", 1)
            if kind == "weights":
                self.weights[name].data.copy_(tensor)
            else:
                number, part = name.split("/")
                state.setdefault(int(number), {})[part] = tensor.clone()
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": state})
        return run

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self.partial.unlink(missing_ok=True)
