"""First-order MAML (Finn et al., 2017): weights that a few gradient steps fit to a new task.

The head starts at zero in every task (Kao et al., 2022), so any number of ways will do. Queries
are normalised with stored statistics, where the original lets them share their own.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor
from torch.func import functional_call

from handful.errors import HandfulError
from handful.heads import Head
from handful.nn import losses
from handful.nn.encoders.encoder import Encoder
from handful.nn.methods.tuning import Plan, Tuner, Tuning
from handful.training.objective import Episodic
from handful.training.recipes import Recipe

INNER_STEPS, INNER_RATE = 3, 0.01


class MamlLoss(Episodic):
    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        if recipe.rotation or recipe.teacher:
            raise HandfulError("the maml loss takes neither rotation nor a teacher")
        super().__init__(encoder, classes, recipe)

    def forward(self, pixels: Tensor, labels: Tensor) -> Tensor:
        (support, queries), (known, asked) = pixels.chunk(2), self.targets(labels).chunk(2)
        start = dict(self.encoder.named_parameters())
        fitted = {name: each.detach().clone().requires_grad_() for name, each in start.items()}
        self.head = pixels.new_zeros(known.shape[1], self.dimensions, requires_grad=True)
        step = _descent(
            [*fitted.values(), self.head],
            lambda: self.loss(functional_call(self.encoder, fitted, support), known),
            INNER_RATE,
        )
        for _ in range(INNER_STEPS):
            step()
        # First order: the gradient at the fitted weights is applied to those that they began as.
        moved = {name: each + (fitted[name] - each).detach() for name, each in start.items()}
        return self.loss(functional_call(self.encoder, moved, queries), asked)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return losses.softmax(features, self.head, targets)


class Maml(Tuner):
    name = "maml"

    blocks: PositiveInt | Literal["all"] = "all"
    steps: NonNegativeInt = 10
    learning_rate: PositiveFloat = INNER_RATE

    def prepare(self, tuning: Tuning) -> Plan:
        shape = tuning.targets.shape[1], tuning.support.features.shape[-1]
        head = tuning.targets.new_zeros(shape, requires_grad=True)
        step = _descent(
            [*tuning.tail.parameters(), head],
            lambda: losses.softmax(tuning.support_features(), head, tuning.targets),
            self.learning_rate,
        )
        return Plan(step, lambda: Head.unbiased(np.array([head.detach().cpu().numpy()])))


def _descent(weights: list[Tensor], loss: Callable[[], Tensor], rate: float) -> Callable[[], None]:
    optimizer = torch.optim.SGD(weights, rate)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return step
