"""The training loop of every PyTorch classifier: batches of like lengths, early stopping and checkpoints."""

import hashlib
import math
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from tagwright.errors import TagwrightError
from tagwright.tagging.categories.neural.checkpoint import Checkpoint, Epoch, Run
from tagwright.tagging.categories.support.classifier import ClassifierTraining, Fit
from tagwright.tagging.categories.support.scores import Scores
from tagwright.tagging.embeddings.devices import device, fastest_float

if TYPE_CHECKING:
    from tagwright.tagging.categories.support.task import Rows, Task

Ids = NDArray[np.int64]

MAX_LABELS = 10_000
# By default a small set gets more epochs: a network needs some number of steps, however few the documents.
FEWEST_STEPS = 250
MOST_EPOCHS = 40
# With fewer held-out documents the best epoch would be picked by chance, so the last is kept.
FEWEST_TO_JUDGE_BY = 25
WARM_UP_SHARE = 0.06
BATCHES_SORTED_TOGETHER = 30
SECONDS_BETWEEN_CHECKPOINTS = 300


class NeuralTraining(ClassifierTraining):
    epochs: int | None = Field(None, ge=1, le=1000, description="The most passes. By default, more for a small set.")
    patience: int = Field(3, ge=1, description="Stop after this many epochs that are no better on held-out documents.")
    batch_size: int = Field(32, ge=1, le=4096, description="Documents in a step.")


class Trainer:
    """`network(ids[texts, places], lengths[texts])` gives logits. `rates` has the learning rate of each part."""

    def __init__(
        self,
        network: nn.Module,
        rates: dict[nn.Module, float],
        ids: Sequence[Ids],
        task: "Task",
        options: NeuralTraining,
    ) -> None:
        if len(task.labels) > MAX_LABELS:
            raise TagwrightError(
                f"{len(task.labels):,} labels are more than a network takes ({MAX_LABELS:,}). Use the method linear."
            )
        self.ids, self.task, self.options = ids, task, options
        self.lengths = np.array([len(own) for own in ids])
        self.device = device()
        key = self.key(network)
        self.network = network.to(self.device)
        groups = [{"params": [weight for weight in part.parameters() if weight.requires_grad]} for part in rates]
        self.optimizer = torch.optim.AdamW(groups, fused=True)
        self.rates = list(rates.values())
        self.learned = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self.best = {name: weight.detach().clone() for name, weight in self.learned.items()}
        best = {f"best.{name}": weight for name, weight in self.best.items()}
        self.checkpoint = Checkpoint(key, self.learned | best, self.optimizer)

    def key(self, network: nn.Module) -> str:
        settings = self.options.model_dump(mode="json", exclude={"precision", "patience", "vectors"})
        digest = hashlib.sha256(msgspec.json.encode([settings, self.task.labels]))
        starting_weights = (weight.contiguous().numpy() for weight in network.state_dict().values())
        targets = self.task.targets
        for array in (*self.ids, self.lengths, targets.indices, targets.indptr, self.task.learn, *starting_weights):
            digest.update(array.data)
        return digest.hexdigest()[:32]

    def fit(self, usual_epochs: int, known: NDArray[np.bool_]) -> Fit:
        """Leaves the network on the CPU with its best epoch's weights. `known` is of the held-out documents."""
        steps_in_epoch = math.ceil(len(self.task.learn) / self.options.batch_size)
        epochs = self.options.epochs or min(MOST_EPOCHS, max(usual_epochs, math.ceil(FEWEST_STEPS / steps_in_epoch)))
        # An epoch of a few steps says too little to give up on.
        patience = self.options.patience * math.ceil(FEWEST_STEPS / 10 / steps_in_epoch)
        run = self.checkpoint.resume()
        resumed = {"resumed_at_step": run.steps} if run.steps else {}
        while len(run.history) < epochs and len(run.history) - self.best_epoch(run) < patience:
            try:
                self.learn_epoch(run, epochs)
            except torch.OutOfMemoryError as error:
                size = self.options.batch_size
                raise TagwrightError(f"Out of GPU memory at batch_size = {size}. Lower it, or max_tokens.") from error
            self.judge_epoch(run)
            self.checkpoint.save(run)
        self.network.load_state_dict(self.best, strict=False)
        scores = Scores(self.held_out_logits().numpy(), known)
        self.network.cpu()
        details = {"history": msgspec.to_builtins(run.history), "best_epoch": self.best_epoch(run), **resumed}
        return Fit(self.task.held_out, scores, details)

    def learn_epoch(self, run: Run, epochs: int) -> None:
        batches = self.shuffled_batches(len(run.history))
        step_name = f"Epoch {len(run.history) + 1} of {epochs}"
        if run.history:
            step_name += f" (held-out accuracy {run.history[-1].held_out_accuracy:.1%})"
        saved = time.monotonic()
        self.network.train()
        for number in range(run.steps - len(run.history) * len(batches), len(batches)):
            self.task.progress(step_name, number, len(batches))
            run.epoch_loss += self.step(batches[number], run.steps, epochs * len(batches)) * len(batches[number])
            run.steps += 1
            if time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                self.checkpoint.save(run)
                saved = time.monotonic()
        self.task.progress(step_name, len(batches), len(batches))

    def shuffled_batches(self, epoch: int) -> list["Rows"]:
        random = np.random.default_rng([self.task.seed, epoch])
        size = self.options.batch_size
        pools = in_parts(random.permutation(self.task.learn), size * BATCHES_SORTED_TOGETHER)
        batches = [rows for pool in pools for rows in in_parts(pool[self.lengths[pool].argsort(kind="stable")], size)]
        return [batches[number] for number in random.permutation(len(batches))]

    def step(self, rows: "Rows", step: int, steps: int) -> float:
        # Seeded for each step, so that a resumed run drops out the same units as an unbroken one.
        torch.manual_seed((self.task.seed * steps + step) % 2**63)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps)
        loss = self.loss(self.logits(rows), self.targets(rows).to(self.device))
        if not loss.isfinite():
            self.checkpoint.delete()
            raise TagwrightError(f"Training diverged at step {step + 1}. Try a lower learning_rate.")
        # A short last batch counts for no more than its documents.
        (loss * len(rows) / self.options.batch_size).backward()
        nn.utils.clip_grad_norm_(self.learned.values(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.detach())

    def judge_epoch(self, run: Run) -> None:
        logits, targets = self.held_out_logits(), self.targets(self.task.held_out)
        accuracy = targets.gather(1, logits.argmax(dim=1, keepdim=True)).mean()
        figures = (run.epoch_loss / len(self.task.learn), self.loss(logits, targets), accuracy)
        run.history.append(Epoch(len(run.history) + 1, *(round(float(figure), 6) for figure in figures)))
        run.epoch_loss = 0.0
        if self.best_epoch(run) == len(run.history):
            for name, weight in self.learned.items():
                self.best[name].copy_(weight.detach())

    def best_epoch(self, run: Run) -> int:
        """With one label a document accuracy decides: overconfidence raises the loss, but calibration undoes it."""

        def merit(epoch: Epoch) -> tuple[float, float]:
            return 0 if self.task.many else epoch.held_out_accuracy, -epoch.held_out_loss

        if not run.history or len(self.task.held_out) < FEWEST_TO_JUDGE_BY:
            return len(run.history)
        return max(run.history, key=merit).epoch

    def held_out_logits(self) -> Tensor:
        self.network.eval()
        order = self.lengths[self.task.held_out].argsort(kind="stable")
        with torch.no_grad():
            parts = [self.logits(rows).cpu() for rows in in_parts(self.task.held_out[order], self.options.batch_size)]
        return torch.cat(parts)[order.argsort()]

    def logits(self, rows: "Rows") -> Tensor:
        # Few distinct shapes: the CPU's kernels are compiled for each one, and kept.
        inputs = padded([self.ids[row] for row in rows], 8 if self.lengths[rows].max() > 64 else 2, self.device)
        with torch.autocast(self.device, torch.bfloat16, enabled=fastest_float(self.device) == torch.bfloat16):
            return self.network(*inputs).float()

    def targets(self, rows: "Rows") -> Tensor:
        return torch.from_numpy(self.task.targets[rows].toarray())

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        if self.task.many:
            return functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(logits)
        return functional.cross_entropy(logits, targets)


def padded(ids: Sequence[Ids], multiple: int, device: str) -> tuple[Tensor, Tensor]:
    """ids[texts, places], filled up with 0 to a multiple, and lengths[texts]."""
    table = nn.utils.rnn.pad_sequence([torch.from_numpy(own) for own in ids], batch_first=True)
    table = functional.pad(table, (0, -table.shape[1] % multiple))
    return table.to(device), torch.tensor([len(own) for own in ids], device=device)


def start_at_label_shares(output: nn.Linear, task: "Task") -> None:
    """Otherwise the first steps are spent on learning that most labels are absent from most documents."""
    if task.many:
        output.bias.data = torch.from_numpy(np.log((task.examples + 1) / (len(task.texts) - task.examples + 1))).float()


def in_parts(rows: "Rows", size: int) -> list["Rows"]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
