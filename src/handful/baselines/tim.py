"""TIM (Boudiaf et al., 2020): tune the centroids until the queries' classes are clear and even."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor

from handful.heads import Floats, Head, Scorer, unit
from handful.nn import losses
from handful.nn.devices import on_device
from handful.nn.methods.span import adam
from handful.task import Fitted, Method, Support


class Tim(Method):
    name = "tim"
    transductive: ClassVar = True

    steps: NonNegativeInt = 50
    learning_rate: PositiveFloat = 1e-3
    scale: PositiveFloat = 15
    fidelity: NonNegativeFloat = 0.1
    """The weight of the support's cross-entropy: the paper's lambda."""
    evenness: NonNegativeFloat = 1
    """The weight of the entropy of the queries' mean answer, which is raised."""
    certainty: NonNegativeFloat = 0.1
    """The weight of each query's own entropy, which is lowered."""

    published: ClassVar = {"steps": 1000, "learning_rate": 1e-4}

    def fit(self, support: Support) -> Fitted:
        return Fitted(_Informed(self, support))

    def loss(self, cosines: Tensor, targets: Tensor) -> Tensor:
        """Of cosines [E, S + Q, N], the support's first."""
        known, asked = (self.scale * cosines).tensor_split([targets.shape[1]], dim=1)
        answers = asked.softmax(dim=-1)
        each, mean = _entropy(answers).mean(dim=1).sum(), _entropy(answers.mean(dim=1)).sum()
        wrong = losses.cross_entropy(known, targets)
        return self.fidelity * wrong + self.certainty * each - self.evenness * mean


@dataclass(frozen=True)
class _Informed(Scorer):
    method: Tim
    support: Support

    def __call__(self, features: Floats) -> Floats:
        method, targets = self.method, on_device(self.support.targets)
        rows = on_device(np.hstack([self.support.features[:, 0], features]))
        weight = adam(
            on_device(self.support.centroids()),
            lambda weight, _: method.loss((F.normalize(weight, dim=-1) @ rows.mT).mT, targets),
            steps=method.steps,
            learning_rate=method.learning_rate,
            epsilon=1e-8,
            shared_over=None,
        )
        return Head.unbiased(unit(weight.cpu().numpy()))(features)


def _entropy(probabilities: Tensor) -> Tensor:
    return -(probabilities * torch.log(probabilities + 1e-12)).sum(dim=-1)
