"""Where PyTorch computes, and in which type of float."""

import torch


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def fastest_float(device: str) -> torch.dtype:
    """bfloat16 is two to four times as fast on hardware that has it, and far slower where it is emulated."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32
