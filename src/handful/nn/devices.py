"""Where torch computes."""

import logging
import os
import platform
from functools import cache

import numpy.typing as npt
import torch
from torch import Tensor

from handful.errors import HandfulError

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    """The one that `HANDFUL_DEVICE` names; or else a GPU that works; or else the CPU."""
    return _chosen(os.environ.get("HANDFUL_DEVICE"))


@cache
def _chosen(wanted: str | None) -> torch.device:
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if wanted == "cpu" or not (wanted or gpu):
        return torch.device("cpu")
    if not gpu or wanted not in (None, "", gpu.type):
        raise HandfulError(f"there is no '{wanted}' device; torch sees only {gpu or 'the cpu'}")
    try:
        torch.ones(2, device=gpu).sum().item()
    except (RuntimeError, AssertionError) as error:  # it is too old for this torch, or full
        problem = f"the {gpu.type} device cannot run ({str(error).strip().splitlines()[0]})"
        if wanted:
            raise HandfulError(problem) from error
        log.warning("Using the CPU, as %s.", problem)
        return torch.device("cpu")
    return gpu


def in_best_layout(maps: Tensor) -> Tensor:
    """Channels last, except on Apple GPUs, where that makes BatchNorm's gradients wrong."""
    # https://github.com/pytorch/pytorch/issues/175189
    return maps.contiguous(
        memory_format=torch.contiguous_format if maps.is_mps else torch.channels_last
    )


def on_device(array: npt.ArrayLike) -> Tensor:
    tensor, device = torch.tensor(array), best_device()
    if device.type == "cuda":  # from pinned memory, the copy does not wait for earlier work
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@cache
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
