"""Associative alignment (Afrasiyabi et al., 2020): tune on the support and on related bases."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from handful.heads import Head, unit
from handful.nn import losses
from handful.nn.devices import on_device
from handful.nn.methods.related import Pool, related_bases
from handful.nn.methods.trained_heads import Arcmax
from handful.nn.methods.tuning import Plan, Tuner, Tuning, descent
from handful.settings import Share

Align = Callable[[Tensor, Tensor], None]
"""Updates the encoder, given the features and the targets of a batch of related photos."""


class Alignment(Tuner):
    """Each step aligns the encoder, trains the head on related photos, and both on the support."""

    base = "required"

    steps: NonNegativeInt = 8
    learning_rate: PositiveFloat = 1.5e-3
    bases: PositiveInt = 10
    """The paper's B: related base classes per novel class. It shrinks to fit a small base."""
    pool: Pool = "classes"
    """Whether the related classes give any photos, or only those that the novel class has won."""
    related: PositiveInt = 10
    """Related photos per novel class in each step."""
    scale: PositiveFloat = 15
    margin: NonNegativeFloat = 0.1
    head_steps: NonNegativeInt = 0
    """Steps that train the head, from the centroids, before the encoder is touched."""
    head_rate: PositiveFloat = 3e-4
    keep: Share = 0.5
    """The share of the tuning that is kept, as a few photos are soon overfitted."""

    published: ClassVar[dict[str, object]] = {
        "blocks": "all",
        "steps": 150,
        "related": 50,
        "learning_rate": 1e-3,
        "pool": "won",
        "head_steps": 200,
        "head_rate": 1e-3,
        "keep": 1,
    }

    @abstractmethod
    def aligner(self, tuning: Tuning, weight: Tensor) -> Align: ...

    def prepare(self, tuning: Tuning) -> Plan:
        tail, base = tuning.tail, tuning.support.base
        assert base
        head = Arcmax(margin=self.margin, steps=self.head_steps).train(tuning.support)
        tuning.related = related_bases(head(base.features)[0], base.labels, self.bases, self.pool)
        weight = on_device(head.weight[0]).requires_grad_()
        related_targets = torch.eye(len(weight)).to(weight).repeat_interleave(self.related, dim=0)
        align = self.aligner(tuning, weight)
        update_head = descent([weight], self.head_rate)
        update_both = descent([*tail.parameters(), weight], self.learning_rate)

        def step() -> None:
            rows = [
                tuning.rng.choice(pool, self.related, replace=len(pool) < self.related)
                for pool in tuning.related
            ]
            related = tail(
                on_device(tuning.images.base_activations(self.depth, np.concatenate(rows)))
            )
            align(related, related_targets)
            update_head(self.classify(related.detach(), weight, related_targets))
            update_both(self.classify(tuning.support_features(), weight, tuning.targets))

        @torch.no_grad()
        def finish() -> Head:
            """Take the encoder back towards its start, and the head towards the centroids."""
            tuning.rewind(self.keep)
            centroids = losses.centroids(F.normalize(tuning.support_features()), tuning.targets)
            blend = F.normalize(centroids).lerp(F.normalize(weight), self.keep)
            return Head.unbiased(unit(blend.cpu().numpy()[None]))

        return Plan(step, finish)

    def classify(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.arcmax(features, weight, targets, self.scale, self.margin)


class NoAlignment(Alignment):
    """The paper's ablation: related photos simply count as examples of their novel class."""

    name = "no-alignment"

    def aligner(self, tuning: Tuning, weight: Tensor) -> Align:
        update = descent(tuning.tail.parameters(), self.learning_rate)
        return lambda related, targets: update(self.classify(related, weight, targets))
