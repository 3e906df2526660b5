"""The CNN-BiLSTM with self-attention of Shen 2021 (Concordia University thesis), as in its table of layers.

The thesis pads every text to one length and lets the network read the padding. Here padding is masked, so a text's
scores depend on nothing but its words.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagwright.tagging.categories.neural.word_layers import DROPOUT, UNITS, Convolution, WordLayers, present
from tagwright.tagging.categories.neural.word_network import WordNetwork

ATTENTION_UNITS = 32
# On a CPU, attention is several times faster while its [words, words, units] numbers stay in the cache.
PAIRS_AT_ONCE = 2**14


class BiLstm(nn.Module):
    """Two LSTMs, as PyTorch's bidirectional one would start on the padding, or take its slow path to skip it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, UNITS, batch_first=True)
        self.backwards = nn.LSTM(width, UNITS, batch_first=True)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        if self.training:
            # As in Keras, which the thesis uses: a text loses the same inputs at every word.
            words = words * functional.dropout(torch.ones_like(words[:, :1]), DROPOUT)
        texts = torch.arange(len(words), device=words.device)[:, None]
        # [texts, words]: each text's places from its last word to its first, then those of its padding.
        mirror = (lengths[:, None] - 1 - torch.arange(words.shape[1], device=words.device)) % words.shape[1]
        return torch.cat([self.forwards(words)[0], self.backwards(words[texts, mirror])[0][texts, mirror]], dim=2)


class SelfAttention(nn.Module):
    """Additive attention of every word to every word: softmax over j of w·tanh(Q h_i + K h_j + b) + c."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, ATTENTION_UNITS)
        self.key = nn.Linear(width, ATTENTION_UNITS, bias=False)
        self.energy = nn.Linear(ATTENTION_UNITS, 1)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        at_once = max(1, PAIRS_AT_ONCE // states.shape[1] ** 2) if states.is_cpu else len(states)
        # tanh(x) = 2·sigmoid(2x) - 1, and the softmax cancels the constant. PyTorch's sigmoid is far the faster.
        parts = zip((2 * self.query(states)).split(at_once), (2 * self.key(states)).split(at_once), strict=True)
        energies = 2 * torch.cat([self.energy((query[:, :, None] + key[:, None]).sigmoid_()) for query, key in parts])
        energies = energies.squeeze(3).masked_fill(~mask.transpose(1, 2), torch.finfo(energies.dtype).min)
        return energies.softmax(dim=2) @ states * mask


class CnnBiLstmLayers(WordLayers):
    features = 2 * UNITS

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bilstm = BiLstm(width)
        self.attention = SelfAttention(2 * UNITS)
        self.convolution = Convolution(2 * UNITS)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        # Masked places hold 0, which wins no maximum: the convolution's ReLU gives at least that.
        mask = present(lengths, words.shape[1])
        states = self.bilstm(words, lengths) * mask  # [texts, 80, 400]
        windows = self.convolution(self.attention(states, mask), lengths)  # [texts, 76, 400]
        pooled = self.dropout(functional.max_pool2d(windows.transpose(1, 2)[:, :, None], (1, 2)))
        joined = torch.cat([states, pooled[:, :, 0].transpose(1, 2)], dim=1)  # [texts, 80 + 38, 400]
        return joined.amax(dim=1)


class CnnBiLstm(WordNetwork):
    layers_type = CnnBiLstmLayers
