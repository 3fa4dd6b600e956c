"""Associative alignment (Afrasiyabi et al., 2020): tune on the support and on related bases."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal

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

AlignmentLoss = Callable[[Tensor, Tensor], Tensor]
"""Of the features and the targets of a batch of related photos."""

# The more photos a class has, the more they are trusted, and the less its related ones are.
PAPERS_RATE, ENOUGH_SHOTS = 1e-3, 5


class Alignment(Tuner):
    """Each step aligns the encoder, trains the head on related photos, and both on the support."""

    base = "required"

    steps: NonNegativeInt = 16
    learning_rate: PositiveFloat | Literal["auto"] = "auto"
    """On the support. `auto` grows with the shots, to the paper's rate at five."""
    alignment_rate: PositiveFloat = 2.5e-4
    """The encoder's learning rate on the alignment loss."""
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
    head_rate: PositiveFloat | Literal["auto"] = "auto"
    """On the related photos. `auto` falls with the shots, from the paper's rate at one."""
    keep: Share = 0.65
    """The share of the tuning that is kept, as a few photos are soon overfitted."""

    published: ClassVar[dict[str, object]] = {
        "blocks": "all",
        "steps": 150,
        "related": 50,
        "learning_rate": 1e-3,
        "alignment_rate": 1e-3,
        "pool": "won",
        "head_steps": 200,
        "head_rate": 1e-3,
        "keep": 1,
    }

    @abstractmethod
    def alignment_loss(self, tuning: Tuning, weight: Tensor) -> AlignmentLoss: ...

    def prepare(self, tuning: Tuning) -> Plan:
        tail, base = tuning.tail, tuning.support.base
        assert base
        head = Arcmax(margin=self.margin, steps=self.head_steps).train(tuning.support)
        tuning.related = related_bases(head(base.features)[0], base.labels, self.bases, self.pool)
        weight = on_device(head.weight[0]).requires_grad_()
        related_targets = torch.eye(len(weight)).to(weight).repeat_interleave(self.related, dim=0)
        alignment_loss = self.alignment_loss(tuning, weight)
        update_encoder = descent(tail.parameters(), self.alignment_rate)
        support_rate, head_rate = self.rates(shots=len(tuning.targets) / len(weight))
        update_head = descent([weight], head_rate)
        update_both = descent([*tail.parameters(), weight], support_rate)

        def step() -> None:
            rows = [
                tuning.rng.choice(pool, self.related, replace=len(pool) < self.related)
                for pool in tuning.related
            ]
            related = tail(
                on_device(tuning.images.base_activations(self.depth, np.concatenate(rows)))
            )
            update_encoder(alignment_loss(related, related_targets))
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

    def rates(self, shots: float) -> tuple[float, float]:
        """On the support, and of the head on related photos."""
        trust = min(shots / ENOUGH_SHOTS, 1)
        return (
            PAPERS_RATE * trust if self.learning_rate == "auto" else self.learning_rate,
            PAPERS_RATE / shots if self.head_rate == "auto" else self.head_rate,
        )

    def classify(self, features: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        return losses.arcmax(features, weight, targets, self.scale, self.margin)


class NoAlignment(Alignment):
    """The paper's ablation: related photos simply count as examples of their novel class."""

    name = "no-alignment"

    def alignment_loss(self, tuning: Tuning, weight: Tensor) -> AlignmentLoss:
        return lambda related, targets: self.classify(related, weight, targets)
