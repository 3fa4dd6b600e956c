"""Where torch computes."""

import numpy.typing as npt
import torch
from torch import Tensor


def best_device() -> torch.device:
    """CUDA or MPS where there is one, otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def on_device(array: npt.ArrayLike) -> Tensor:
    return torch.tensor(array, device=best_device())


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
