"""Baseline (Chen et al., 2019): learn the base classes with softmax, then a new linear head."""

from typing import Literal

from torch import Tensor

from handful.nn import losses
from handful.nn.methods.trained_heads import Softmax
from handful.training.objective import Classification


class SoftmaxLoss(Classification):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return losses.softmax(features, self.weight, targets)


class Baseline(Softmax):
    name = "baseline"

    start: Literal["centroids", "random"] = "random"
