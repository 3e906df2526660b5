"""The recurrent baseline of Shen 2021: one LSTM under the global pooling and dense layers of `cnn-bilstm`."""

from torch import Tensor, nn

from tagwright.tagging.categories.neural.word_layers import UNITS, WordLayers, present
from tagwright.tagging.categories.neural.word_network import WordNetwork


class LstmLayers(WordLayers):
    features = UNITS

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, UNITS, batch_first=True)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        # An LSTM's output lies above -1.
        return self.lstm(words)[0].masked_fill(~present(lengths, words.shape[1]), -1).amax(dim=1)


class Lstm(WordNetwork):
    layers_type = LstmLayers
