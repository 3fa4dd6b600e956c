"""The task-adaptive transformation of Fast Task Adaptation: a linear map learnt per episode."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from handful.data.augmentation import Augmentation, View
from handful.heads import Head
from handful.nn import losses
from handful.nn.devices import on_device
from handful.nn.methods.span import Span, adam
from handful.task import Fitted, Method, Support

AUGMENTATION = Augmentation(min_area=0.5, flip=True, jitter=0.4)


class TaskAdaptiveTransformation(Method):
    """Learn M, from the identity, so that each `h M` is close to its own class's centroid."""

    name = "tat"

    steps: NonNegativeInt = 20
    learning_rate: PositiveFloat | Literal["paper"] = 1e-3
    """The paper's, 0.005 at one shot and 0.05 at more, overshoots on our features."""
    scale: PositiveFloat = 15
    views: PositiveInt = 4
    """Each step sees the next view of the support."""
    dense: bool = False
    """Train the whole D x D matrix with plain Adam, as the paper does."""

    published: ClassVar = {"learning_rate": "paper", "dense": True, "views": 20}

    @property
    def support_views(self) -> Sequence[View]:
        return AUGMENTATION.views(self.views)

    def fit(self, support: Support) -> Fitted:
        episodes, views, rows, dimensions = support.features.shape
        targets = on_device(support.targets)
        span = Span(on_device(support.features).flatten(1, 2), dense=self.dense)
        features = span.coordinates.unflatten(1, (views, rows))

        def loss(matrix: Tensor, step: int) -> Tensor:
            moved = features[:, step % views] @ matrix
            return losses.metric_softmax(
                moved, losses.centroids(moved, targets), targets, self.scale
            )

        rate = self.learning_rate
        if rate == "paper":
            rate = 0.005 if support.targets.sum(axis=1).max() == 1 else 0.05
        matrix = adam(
            torch.eye(features.shape[-1], device=targets.device).expand(episodes, -1, -1),
            loss,
            steps=self.steps,
            learning_rate=rate,
            epsilon=1e-3,
            shared_over=None if self.dense else dimensions**2,
        )
        # |q M - c|² ranks classes as q · (M c) - |c|² / 2 does, so M folds into the head.
        centres = losses.centroids(features[:, 0], targets) @ matrix
        weight, bias = span.expand(centres @ matrix.mT), -centres.square().sum(-1) / 2
        return Fitted(Head(weight.cpu().numpy(), bias.cpu().numpy()))

    def floats_per_episode(self, rows: int, dimensions: int) -> int:
        side = dimensions if self.dense else min(dimensions, self.views * rows)
        return super().floats_per_episode(rows, dimensions) + 8 * side**2
