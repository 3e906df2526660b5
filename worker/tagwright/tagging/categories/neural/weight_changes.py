"""A fine-tuned encoder stored as its difference from the pretrained one.

The differences are small, so 8 bits hold them well. That brings a model the size of BERT-base from 500 MB to 86,
which is little enough to reach workers through the cluster.
"""

import torch
from torch import Tensor, nn

from tagwright.tagging.compute.model_arrays import Arrays

CHANGE, SCALE = "change/", "scale/"
LARGEST = 127


def changes(before: dict[str, Tensor], model: nn.Module) -> Arrays:
    """How each weight of `before` differs in `model`: integers, and a scale for each row."""
    stored: Arrays = {}
    for name, weight in before.items():
        change = model.get_parameter(name).detach() - weight
        scale = change.abs().amax(-1, keepdim=True).clamp(min=1e-12) / LARGEST
        stored |= {CHANGE + name: (change / scale).round().to(torch.int8).numpy(), SCALE + name: scale.numpy()}
    return stored


def apply_changes(stored: Arrays, model: nn.Module) -> None:
    for name, weight in model.named_parameters():
        if CHANGE + name in stored:
            weight.data = weight.data + torch.from_numpy(stored[CHANGE + name] * stored[SCALE + name])
