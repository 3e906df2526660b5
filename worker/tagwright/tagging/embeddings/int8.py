"""Linear layers in 8-bit integers.

PyTorch's own dynamic quantisation takes one scale for a whole batch, so a text's vectors would depend on its
neighbours. Here each token has its own scale, and a product of integers is exact in any order.
"""

from typing import Any

import torch

from tagwright.tagging.embeddings.devices import cpu_has

_LARGEST = 127


def is_fast() -> bool:
    """Whether this PyTorch and this CPU multiply integers quickly. Otherwise the layers stay in floats."""
    return cpu_has("vnni") and _can_multiply()


def _can_multiply() -> bool:
    """PyTorch has no public product of integer matrices, so a release may drop or change the private one."""
    try:
        ones = torch.ones((32, 32), dtype=torch.int8)
        return bool((torch._int_mm(ones * _LARGEST, ones * -_LARGEST) == -32 * _LARGEST**2).all())
    except (AttributeError, RuntimeError, TypeError):
        return False


def _quantised(rows: Any) -> tuple[Any, Any]:
    """Integers [rows, columns], and the scale of each row [rows, 1]."""
    scale = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12).div_(_LARGEST)
    return (rows / scale).round_().to(torch.int8), scale


class Int8Linear(torch.nn.Module):
    def __init__(self, linear: Any) -> None:
        super().__init__()
        weight, scale = _quantised(linear.weight.detach())
        self.weight, self.scale = weight.t(), scale.t()
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Any) -> Any:
        rows, scale = _quantised(inputs.reshape(-1, inputs.shape[-1]))
        product = torch._int_mm(rows, self.weight).float().mul_(self.scale)
        return torch.addcmul(self.bias, product, scale, out=product).view(*inputs.shape[:-1], -1)


def quantise(model: Any) -> None:
    """Replace the linear layers of `model` in place."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear:
                setattr(parent, name, Int8Linear(child))
