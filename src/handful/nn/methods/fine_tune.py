"""Tune the last blocks on views of the support, then fit the default head on what they give."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from handful.data.augmentation import View
from handful.heads import Head, Indices, Scorer
from handful.methods.discriminant import Discriminant
from handful.nn import losses
from handful.nn.devices import on_device
from handful.nn.methods.related import related_bases
from handful.nn.methods.tuning import Plan, Tuner, Tuning, descent
from handful.task import Fitted, Support

RELATED_WEIGHT = 0.5


class FineTune(Tuner):
    """Draw each photo to its class's centroid; and, given a base, its related base photos too."""

    name = "fine-tune"
    base = "optional"

    blocks: PositiveInt | Literal["all"] = 4
    learning_rate: PositiveFloat = 8e-5
    batch_size: int = Field(default=16, ge=2)
    views: PositiveInt = 5
    scale: PositiveFloat = 10
    bases: PositiveInt = 2
    """Related base classes per novel class."""

    @property
    def support_views(self) -> Sequence[View]:
        return self._discriminant.support_views

    @property
    def _discriminant(self) -> Discriminant:
        return Discriminant(views=self.views)

    def head_for(self, tuned: Support, fitted: Fitted) -> Scorer:
        return self._discriminant.train(tuned)

    def prepare(self, tuning: Tuning) -> Plan:
        tail, support, images, rng = tuning.tail, tuning.support, tuning.images, tuning.rng
        centres = on_device(support.centroids()[0])
        origin, one_hot = centres.mean(dim=0), torch.eye(len(centres)).to(centres)
        members = [tuning.places[column > 0] for column in support.targets[0].T]
        if base := support.base:
            scores = self._discriminant.train(support)(base.features)[0]
            tuning.related = related_bases(scores, base.labels, self.bases, "won")
        update = descent(tail.parameters(), self.learning_rate, decay_over=self.steps)

        def draw(pools: list[Indices], count: int) -> tuple[Indices, Indices]:
            """Rows and their labels, with every class equally likely."""
            labels = rng.integers(len(pools), size=count)
            return np.array([rng.choice(pools[label]) for label in labels]), labels

        def loss(activations: np.ndarray, labels: Indices) -> Tensor:
            features = F.normalize(tail(on_device(activations))) - origin
            return losses.cosmax(features, centres - origin, one_hot[labels], self.scale)

        def step() -> None:
            rows, labels = draw(members, self.batch_size)
            views = [self.support_views[each] for each in rng.integers(self.views, size=len(rows))]
            total = loss(images.activations(self.depth, tuning.episode, rows, views), labels)
            if tuning.related:
                rows, labels = draw(tuning.related, max(2, self.batch_size // 2))
                total = total + RELATED_WEIGHT * loss(
                    images.base_activations(self.depth, rows), labels
                )
            update(total)

        def finish() -> Head:
            views = [
                images.tuned_features(tail, tuning.episode, tuning.places, view)
                for view in self.support_views
            ]
            return self._discriminant.train(replace(support, features=np.stack(views)[None]))

        return Plan(step, finish)
