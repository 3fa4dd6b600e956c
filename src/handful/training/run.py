"""A run's folder: its record, its checkpoint and its learning curve."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import safetensors.torch
from matplotlib.figure import Figure
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.optim import Optimizer

from handful.errors import HandfulError, some
from handful.storage import replacing, write_atomically
from handful.training.recipes import Recipe

RECORD, CHECKPOINT, CURVE = "run.json", "checkpoint.safetensors", "curve.png"
LAST = "last"  # a folder with the last epoch's weights, where those are not the best
FORMAT = 1


class Epoch(BaseModel):
    size: int
    loss: float
    accuracy: float
    """On validation episodes, in percent."""
    seconds: float


class Run(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]
    """The recipe, the fingerprints of the data and of any starting weights, and the processes."""
    epochs: list[Epoch] = []
    finished: bool = False
    stopped_early: bool = False

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            run = cls.model_validate_json((folder / RECORD).read_bytes())
        except ValidationError as error:
            raise HandfulError(f"{folder / RECORD} is damaged, or not from Handful") from error
        if run.format > FORMAT:
            raise HandfulError(f"{folder} was written by a newer Handful; upgrade to read it")
        run.settings = dict(Recipe()) | run.settings  # a setting newer than the run was not in use
        return run

    @classmethod
    def open(cls, folder: Path, settings: dict[str, Any]) -> Self:
        """The run in `folder` if it has these settings, or a new one if the folder is free."""
        if not (folder / RECORD).exists():
            if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
                raise HandfulError(f"{folder} holds something else; choose another output")
            return cls(settings=settings)
        run = cls.read(folder)
        if not run.epochs:  # nothing to lose
            return cls(settings=settings)
        if changed := [key for key, value in settings.items() if run.settings.get(key) != value]:
            raise HandfulError(
                f"{folder} holds a run with other settings ({some(changed)}); "
                "repeat its command to resume it, or choose another output"
            )
        return run

    @property
    def best_epoch(self) -> int:
        """Counting from 1. Epochs on small pictures are candidates only until a larger one ends."""
        ranks = [(epoch.size, epoch.accuracy) for epoch in self.epochs]
        return ranks.index(max(ranks)) + 1

    def write(self, folder: Path) -> None:
        write_atomically(folder / RECORD, self.model_dump_json(indent=1).encode())

    def plot(self, folder: Path) -> None:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        numbers = range(1, len(self.epochs) + 1)
        left, right = figure.subplots(1, 2, sharex=True)
        left.plot(numbers, [epoch.loss for epoch in self.epochs], ".-")
        left.set(xlabel="Epoch", title="Training loss")
        right.plot(numbers, [epoch.accuracy for epoch in self.epochs], ".-")
        right.plot(self.best_epoch, self.epochs[self.best_epoch - 1].accuracy, "o", label="kept")
        right.set(xlabel="Epoch", title="Validation accuracy (%)")
        right.locator_params(axis="x", integer=True)
        right.legend(loc="lower right")
        with replacing(folder / CURVE) as scratch:
            figure.savefig(scratch, format="png")


def write_checkpoint(
    folder: Path, run: Run, model: nn.Module, optimizers: Sequence[Optimizer]
) -> None:
    """One file holds the weights, the optimisers and the record, so they never disagree."""
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for which, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{which}/{index}/{name}": tensor for name, tensor in state.items()}
    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    content = safetensors.torch.save(tensors, {"run": run.model_dump_json()})
    write_atomically(folder / CHECKPOINT, content)


def read_checkpoint(folder: Path, model: nn.Module, optimizers: Sequence[Optimizer]) -> Run:
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(folder / CHECKPOINT, "pt") as file:
            run = Run(**json.loads(file.metadata()["run"]))
            for key in file.keys():  # noqa: SIM118 - not a dict
                owner, _, name = key.rpartition("/")
                parts[owner][name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise HandfulError(f"{folder / CHECKPOINT} is damaged; delete it to start again") from error
    model.load_state_dict(parts["model"])
    for which, optimizer in enumerate(optimizers):
        saved = optimizer.state_dict()
        indices = saved["param_groups"][0]["params"]
        saved["state"] = {index: parts[f"{which}/{index}"] for index in indices}
        optimizer.load_state_dict(saved)
    return run
