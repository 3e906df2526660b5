"""The convolutional baseline of Shen 2021: `cnn-bilstm` without its BiLSTM and attention."""

from torch import Tensor, nn

from tagwright.tagging.categories.neural.word_layers import DROPOUT, FILTERS, Convolution, WordLayers
from tagwright.tagging.categories.neural.word_network import WordNetwork


class CnnLayers(WordLayers):
    features = FILTERS

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolution = Convolution(width)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        return self.dropout(self.convolution(words, lengths).amax(dim=1))


class Cnn(WordNetwork):
    layers_type = CnnLayers
