"""The networks against the thesis's table of layers, and against a slow twin that pads nothing."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from tagwright.tagging.categories.cnn import CnnLayers
from tagwright.tagging.categories.cnn_bilstm import CnnBiLstmLayers
from tagwright.tagging.categories.lstm import LstmLayers
from tagwright.tagging.categories.neural.weight_changes import apply_changes, changes
from tagwright.tagging.categories.neural.word_layers import Network


def weights_in(module):
    # PyTorch's LSTM has two biases that are added together, where the thesis's has one.
    return sum(weight.numel() for name, weight in module.named_parameters() if "bias_hh" not in name)


def test_each_layer_has_the_weights_and_shape_in_the_thesis():
    network = Network(torch.randn(5, 300), CnnBiLstmLayers, 9)
    layers = network.layers
    parts = [layers.bilstm, layers.attention, layers.convolution, network.dense[0], network.dense[-1]]
    assert [weights_in(part) for part in parts] == [801_600, 25_665, 800_400, 40_100, 909]
    shapes = []
    for part in parts:
        part.register_forward_hook(lambda part, inputs, output: shapes.append(tuple(output.shape[1:])))
    network(torch.ones(1, 80, dtype=torch.long), torch.tensor([80]))
    assert shapes == [(80, 400), (80, 400), (76, 400), (100,), (9,)]


def as_written(layers, words):
    """One text [words, width], by the textbook's layers."""
    bilstm = nn.LSTM(words.shape[1], 200, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in layers.bilstm.backwards.state_dict().items()}
    bilstm.load_state_dict(layers.bilstm.forwards.state_dict() | backwards)
    states, attention, filters = bilstm(words)[0], layers.attention, layers.convolution.filters
    energies = [attention.energy(torch.tanh(attention.query(one) + attention.key(states)))[:, 0] for one in states]
    attended = torch.stack(energies).softmax(dim=1) @ states
    windows = functional.conv1d(attended.T, filters.weight[:, :, 0], filters.bias).relu()
    return torch.cat([states, functional.max_pool1d(windows, 2, ceil_mode=True).T]).amax(dim=0)


@torch.no_grad()
def test_the_fast_network_computes_what_the_thesis_describes():
    torch.manual_seed(0)
    layers = CnnBiLstmLayers(12).eval()
    for weight in layers.attention.parameters():
        weight.mul_(20)  # or attention would be near uniform, whatever its formula
    words, lengths = torch.randn(4, 96, 12), torch.tensor([96, 5, 31, 80])
    wanted = torch.stack([as_written(layers, text[:length]) for text, length in zip(words, lengths, strict=True)])
    torch.testing.assert_close(layers(words, lengths), wanted, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("layers_type", [CnnBiLstmLayers, CnnLayers, LstmLayers])
@torch.no_grad()
def test_padding_changes_nothing(layers_type):
    torch.manual_seed(0)
    network = Network(functional.pad(torch.randn(30, 12), (0, 0, 1, 0)), layers_type, 3).eval()
    for length in range(1, 13):
        ids, lengths = torch.randint(1, 31, (1, length)), torch.tensor([length])
        little, much = (network(functional.pad(ids, (0, places)), lengths) for places in (length % 2, 30))
        torch.testing.assert_close(little, much)


def test_stored_changes_restore_fine_tuned_weights():
    torch.manual_seed(0)
    pretrained, tuned = nn.Linear(40, 30), nn.Linear(40, 30)
    before = {name: weight.detach().clone() for name, weight in pretrained.named_parameters()}
    tuned.load_state_dict({"weight": before["weight"] + 1e-3 * torch.randn(30, 40), "bias": before["bias"]})
    apply_changes(changes(before, tuned), pretrained)
    torch.testing.assert_close(pretrained.state_dict(), tuned.state_dict(), atol=2e-5, rtol=0)
