import pytest
import torch

from handful import HandfulError
from handful.nn import devices


@pytest.fixture
def broken_gpu(monkeypatch):
    def ones(*_, **__):
        raise RuntimeError("no kernel image is available\nand much advice")

    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch, "ones", ones)
    devices._chosen.cache_clear()
    yield
    devices._chosen.cache_clear()


def test_a_gpu_that_cannot_run_gives_way_to_the_cpu(broken_gpu, monkeypatch):
    warnings = []
    monkeypatch.setattr(devices.log, "warning", lambda text, cause: warnings.append(text % cause))
    assert devices.best_device() == devices.best_device() == torch.device("cpu")
    assert warnings == [
        "Using the CPU, as the cuda device cannot run (no kernel image is available)."
    ]


@pytest.mark.parametrize(("name", "cause"), [("cuda", "cannot run"), ("mps", "no 'mps' device")])
def test_a_device_that_was_asked_for_is_never_replaced(broken_gpu, monkeypatch, name, cause):
    monkeypatch.setenv("HANDFUL_DEVICE", name)
    with pytest.raises(HandfulError, match=cause):
        devices.best_device()
