"""Baseline++ (Chen et al., 2019): Baseline, with cosines in place of products in both stages."""

from typing import Literal

from torch import Tensor

from handful.nn import losses
from handful.nn.methods.trained_heads import Cosmax
from handful.training.objective import Classification


class CosmaxLoss(Classification):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return losses.cosmax(features, self.weight, targets, self.recipe.scale)


class BaselinePlusPlus(Cosmax):
    name = "baseline++"

    start: Literal["centroids", "random"] = "random"
