"""Heads that are trained on frozen features."""

from abc import abstractmethod
from typing import ClassVar, Literal

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor

from handful.heads import Floats, Head, unit
from handful.nn import losses
from handful.nn.devices import on_device
from handful.nn.methods.span import Span, adam
from handful.task import Fitted, Method, Support

RANDOM_LENGTH = 0.01  # short, as all the steps together move a weight by less than 1


class TrainedHead(Method):
    steps: NonNegativeInt = 200
    learning_rate: PositiveFloat = 1e-4
    scale: PositiveFloat = 5
    start: Literal["centroids", "random"] = "centroids"
    dense: bool = False
    """Train every weight with plain Adam, not just the span of the support."""

    published: ClassVar = {"learning_rate": 1e-3, "dense": True}

    @abstractmethod
    def loss(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor: ...

    def head(self, weight: Floats) -> Head:
        return Head.unbiased(unit(weight))

    def fit(self, support: Support) -> Fitted:
        return Fitted(self.train(support))

    def train(self, support: Support) -> Head:
        targets = on_device(support.targets)
        unpadded = on_device(support.features[:, 0]) * targets.sum(dim=-1, keepdim=True)
        span = Span(unpadded, dense=self.dense)
        start = losses.centroids(span.coordinates, targets)
        if self.start == "random":
            shape = targets.shape[-1], support.features.shape[-1]
            noise = torch.randn(shape, generator=torch.Generator().manual_seed(0))
            start = span.project(
                RANDOM_LENGTH * F.normalize(noise).to(start).expand(len(start), -1, -1)
            )
        weight = adam(
            start,
            lambda weight, _: self.loss(span.coordinates, weight, targets),
            steps=self.steps,
            learning_rate=self.learning_rate,
            epsilon=1e-8,
            shared_over=None if self.dense else targets.shape[-1] * support.features.shape[-1],
        )
        return self.head(span.expand(weight).cpu().numpy())


class Softmax(TrainedHead):
    name = "softmax"

    def loss(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.softmax(features, weight, targets, self.scale)

    def head(self, weight: Floats) -> Head:
        return Head.unbiased(weight)


class Cosmax(TrainedHead):
    name = "cosmax"

    def loss(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.cosmax(features, weight, targets, self.scale)


class Arcmax(TrainedHead):
    name = "arcmax"

    margin: NonNegativeFloat = 0.1
    """In radians."""

    def loss(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.arcmax(features, weight, targets, self.scale, self.margin)


class MetricSoftmax(TrainedHead):
    name = "metric-softmax"

    scale: PositiveFloat = 15

    def loss(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.metric_softmax(features, weight, targets, self.scale)

    def head(self, weight: Floats) -> Head:
        return Head.nearest(weight)
