"""Where PyTorch computes, and in which type of float."""

import torch


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def cpu_has(instructions: str) -> bool:
    """Whether PyTorch can use `vnni` or `avx512_bf16` here. It tells only privately, so a missing name means no."""
    supported = getattr(torch.cpu, f"_is_{instructions}_supported", None)
    return bool(supported and supported() and torch.backends.mkldnn.is_available())


def fastest_float(device: str) -> torch.dtype:
    """bfloat16 is two to four times as fast on hardware that has it, and far slower where it is emulated."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and cpu_has("avx512_bf16")
    return torch.bfloat16 if native else torch.float32
