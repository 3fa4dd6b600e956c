"""An encoder is a chain of blocks, so any tail of it can be tuned on cached activations."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from copy import deepcopy
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch import Tensor, nn

from handful.data.splits import ClassSketches
from handful.errors import HandfulError
from handful.nn.devices import best_device, has_fast_bfloat16, in_best_layout, on_device

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
FORMAT = 2  # of a stored encoder. Format 1 cuts fewer kinds of transformer into blocks.


class Standardise(nn.Module):
    """Pixels [B, H, W, 3] from 0 to 255 become a batch [B, 3, H, W]."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, mean: Sequence[float] = IMAGENET_MEAN, std: Sequence[float] = IMAGENET_STD
    ) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean))
        self.register_buffer("std", 255 * torch.tensor(std))

    def forward(self, pixels: Tensor) -> Tensor:
        maps = ((pixels.float() - self.mean) / self.std).contiguous().permute(0, 3, 1, 2)
        return in_best_layout(maps)


class Encoder(nn.Module):
    """Pixels [B, size, size, 3] from 0 to 255 in, features [B, D] out."""

    def __init__(
        self,
        name: str,
        size: int,
        blocks: Iterable[nn.Module],
        readout: nn.Module,
        *,
        tolerates_rounding: bool = False,
    ) -> None:
        """Training runs in bfloat16 where that is fast. One that `tolerates_rounding` also
        predicts in it, and ships as int8."""
        super().__init__()
        self.name = name
        self.size = size
        self.blocks = nn.Sequential(*blocks)
        self.readout = readout
        self.tolerates_rounding = tolerates_rounding
        self.trained_on: ClassSketches = {}
        self.validated_on: ClassSketches = {}
        self.learnt: dict[str, Tensor] = {}
        """What its loss learnt beside it, such as RelationNet's comparator."""
        self.format = FORMAT

    def forward(self, inputs: Tensor) -> Tensor:
        # Mixed precision is bfloat16 alone: float16 would need a loss scale in every checkpoint.
        rounded = (self.training or self.tolerates_rounding) and has_fast_bfloat16(inputs.device)
        with torch.autocast(inputs.device.type, torch.bfloat16) if rounded else nullcontext():
            return self.readout(self.blocks(inputs.float())).float()

    @torch.no_grad()
    def dimensions(self, size: int | None = None) -> int:
        """The number of its features. Refuses a network that gives none at this size."""
        size = size or self.size
        blank = next(self.buffers()).new_zeros(1, size, size, 3)
        try:
            features = self.eval()(blank)
        except (RuntimeError, AssertionError, ValueError) as error:
            raise HandfulError(f"{self.name} cannot take {size}-pixel images: {error}") from error
        if features.ndim != 2 or not features.isfinite().all():
            raise HandfulError(f"{self.name} does not give one row of finite features for a photo")
        return features.shape[1]

    def trunk(self, depth: int) -> "Encoder":
        """All but the last `depth` blocks, sharing their weights. It returns activations."""
        return self.rebuilt(list(self.blocks)[:-depth], nn.Identity())

    def tail(self, depth: int) -> "Encoder":
        """A copy of the last `depth` blocks that is free to be tuned. It takes activations."""
        return deepcopy(self.rebuilt(list(self.blocks)[-depth:], self.readout)).requires_grad_()

    def with_tail(self, tail: "Encoder") -> "Encoder":
        return self.rebuilt([*self.trunk(len(tail.blocks)).blocks, *tail.blocks], tail.readout)

    def rebuilt(self, blocks: list[nn.Module], readout: nn.Module) -> "Encoder":
        rounding = self.tolerates_rounding
        encoder = Encoder(self.name, self.size, blocks, readout, tolerates_rounding=rounding)
        encoder.learnt = self.learnt
        return encoder.eval()

    @torch.inference_mode()
    def embed(self, inputs: npt.NDArray[Any]) -> npt.NDArray[np.float32]:
        """Run any number of inputs, a few at a time."""
        size = 16 if best_device().type == "cpu" else 128
        batches = np.array_split(inputs, range(size, len(inputs), size))
        return np.concatenate([self(on_device(batch)).cpu().numpy() for batch in batches])

    def fingerprint(self) -> str:
        """Changes with anything that changes the output: structure, input size and weights."""
        content = hashlib.sha256(f"{self} {self.size}".encode())
        for tensor in (self.state_dict() | self.learnt).values():
            content.update(tensor.cpu().numpy().tobytes())
        return content.hexdigest()[:32]
