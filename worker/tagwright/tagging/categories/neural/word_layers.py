"""The layers that `cnn-bilstm` shares with its baselines, at the sizes of Shen 2021."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

UNITS = 200
FILTERS = 400
KERNEL = 5
DENSE_UNITS = 100
DROPOUT = 0.3


def present(lengths: Tensor, places: int) -> Tensor:
    """bool[texts, places, 1]: False over the padding."""
    return (torch.arange(places, device=lengths.device) < lengths[:, None])[:, :, None]


class Convolution(nn.Module):
    """[texts, words, width] to [texts, words - 4, filters], with 0 for windows that run past the text's end."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # A 1-D convolution in this layout reads [texts, words, width] as it lies, where Conv1d would copy it twice.
        self.filters = nn.Conv2d(width, FILTERS, (1, KERNEL)).to(memory_format=torch.channels_last)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        features = self.filters(words[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)
        windows = (lengths - KERNEL + 1).clamp(min=1)
        return functional.relu(features) * present(windows, features.shape[1])


class WordLayers(nn.Module):
    """Built for a width of word vector. Maps words[texts, places, width] and lengths[texts] to [texts, features]."""

    features: ClassVar[int]


class Network(nn.Module):
    """Word ids to logits. The softmax is in the loss, and in calibration."""

    def __init__(self, vectors: Tensor, layers_type: type[WordLayers], labels: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(vectors, padding_idx=0)
        self.layers = layers_type(vectors.shape[1])
        self.dense = nn.Sequential(
            nn.Linear(layers_type.features, DENSE_UNITS), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(DENSE_UNITS, labels)
        )

    def features(self, ids: Tensor, lengths: Tensor) -> Tensor:
        # The shortest text still fills one window of the convolution, and one of the pooling after it.
        return self.layers(self.embedding(functional.pad(ids, (0, max(0, KERNEL + 1 - ids.shape[1])))), lengths)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.dense(self.features(ids, lengths))
