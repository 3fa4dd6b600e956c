"""Where torch computes."""

import platform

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


def describe_hardware() -> str:
    """What a timing was taken on."""
    if best_device().type == "cuda":
        return torch.cuda.get_device_name()
    if best_device().type != "cpu":
        return best_device().type.upper()
    name, threads = torch.cpu.get_capabilities().get("cpu_name"), torch.get_num_threads()
    kind = torch.backends.cpu.get_cpu_capability()
    return f"{name or platform.machine()} ({kind}), {threads} thread{'s' * (threads > 1)}"
