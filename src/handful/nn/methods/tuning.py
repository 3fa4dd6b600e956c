"""The one loop that tunes the tail of a network to a task. Methods differ only in their step."""

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor

from handful.heads import Head, Indices
from handful.nn.devices import on_device
from handful.progress import track
from handful.task import Fitted, Support, TuningMethod


class Tuning:
    """One episode being tuned, without its padding."""

    def __init__(self, support: Support, episode: int, depth: int) -> None:
        assert support.images
        real = support.targets[episode].any(axis=1)
        features, targets = support.features[episode][:, real], support.targets[episode][real]
        self.support = Support(features[None], targets[None], support.base)
        self.targets = on_device(self.support.targets[0])
        self.images, self.episode, self.places = support.images, episode, np.flatnonzero(real)
        self.tail = self.images.tail(depth)
        self.rng = np.random.default_rng(0)
        self.related: list[Indices] = []

    def support_features(self) -> Tensor:
        """The features of the whole support set, from the tail as it is now."""
        return self.tail(self._activations)

    def rewind(self, keep: float) -> None:
        """Keep only a share of what tuning has changed, in the weights and their statistics."""
        untuned = self.images.tail(len(self.tail.blocks)).state_dict()
        for name, tensor in self.tail.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(untuned[name], 1 - keep)

    @cached_property
    def _activations(self) -> Tensor:
        depth = len(self.tail.blocks)
        return on_device(self.images.activations(depth, self.episode, self.places)).float()


class Plan(NamedTuple):
    step: Callable[[], None]
    finish: Callable[[], Head]


class Tuner(TuningMethod):
    blocks: PositiveInt | Literal["all"] = 1
    """How many of the last blocks are tuned. The others run once, and their output is kept."""
    steps: NonNegativeInt = 20

    @abstractmethod
    def prepare(self, tuning: Tuning) -> Plan: ...

    @property
    def depth(self) -> int:
        return sys.maxsize if self.blocks == "all" else self.blocks

    def fit(self, support: Support) -> Fitted:
        heads, tunings = [], []
        for episode in range(len(support.targets)):
            tuning = Tuning(support, episode, self.depth)
            plan = self.prepare(tuning)
            tuning.tail.train()
            for _ in track(range(self.steps), "Tuning", unit=" steps"):
                plan.step()
            tuning.tail.eval().zero_grad()
            heads.append(plan.finish())
            tunings.append(tuning)
        return Fitted(
            Head.concatenate(heads),
            tails=[tuning.tail for tuning in tunings],
            related=[tuning.related for tuning in tunings],
        )


def descent(
    parameters: Iterable[Tensor], learning_rate: float, decay_over: int | None = None
) -> Callable[[Tensor], None]:
    """A function that takes one step down a loss, with an Adam state of its own."""
    tuned, taken = list(parameters), count()
    optimizer = torch.optim.Adam(tuned, learning_rate, fused=True)

    def descend(loss: Tensor) -> None:
        if decay_over:
            optimizer.param_groups[0]["lr"] = learning_rate * (1 - next(taken) / decay_over)
        optimizer.zero_grad()
        torch.autograd.backward(loss, inputs=tuned)
        optimizer.step()

    return descend
