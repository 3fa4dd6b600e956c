"""An encoder with a loss on top, and the batches that this loss needs."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.benchmark.episodes import draw_episodes
from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError
from handful.heads import Indices
from handful.nn import losses
from handful.nn.encoders.encoder import Encoder
from handful.registry import Registry
from handful.training.aids import Rotation, Teacher, mixed
from handful.training.recipes import Recipe

LOSSES = Registry[type["Objective"]](
    "loss",
    {
        "softmax": "baselines.baseline:SoftmaxLoss",
        "cosmax": "baselines.baseline_plus_plus:CosmaxLoss",
        "arcmax": "training.objective:ArcmaxLoss",
        "metric-softmax": "training.objective:MetricSoftmaxLoss",
        "prototypical": "baselines.protonet:PrototypicalLoss",
        "matching": "baselines.matchingnet:MatchingLoss",
        "relation": "baselines.relationnet:RelationLoss",
        "maml": "baselines.maml:MamlLoss",
    },
)


class Objective(nn.Module, ABC):
    """A pre-training loss. Any parameters of its own are trained with the encoder's."""

    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        super().__init__()
        self.encoder, self.classes, self.recipe = encoder, classes, recipe
        self.dimensions = encoder.dimensions()
        self.rotation = Rotation(self.dimensions) if recipe.rotation else None
        self.teacher: Teacher | None = None

    @abstractmethod
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """Of features [B, D] with one-hot targets [B, classes]."""

    def forward(self, pixels: Tensor, labels: Tensor) -> Tensor:
        targets = self.targets(labels)
        shown, share = mixed(pixels, self.recipe.mixup) if self.recipe.mixup else (pixels, 1)
        features = self.encoder(shown)
        total = self.loss(features, targets)
        if share < 1:
            total = share * total + (1 - share) * self.loss(features, targets.roll(1, 0))
        if self.teacher:
            total = total + self.recipe.distillation * self.teacher.loss(features, shown)
        if self.rotation:
            total = total + self.recipe.rotation * self.rotation(self.encoder, pixels)
        return total

    def targets(self, labels: Tensor) -> Tensor:
        return F.one_hot(labels, self.classes).float()

    def learnt(self) -> dict[str, Tensor]:
        """Weights that the run is to keep beside the encoder's, for a method to use."""
        return {}

    def draw_batches(self, photos: LabelledPhotos, processes: int, epoch: int) -> Indices:
        """One epoch's rows [steps, processes, batch]."""
        size = min(self.recipe.batch_size, len(photos) // processes)
        steps = len(photos) // (processes * size)
        rng = np.random.default_rng([self.recipe.seed, epoch])
        return self._draw(photos, steps * processes, size, rng).reshape(steps, processes, -1)

    def _draw(
        self, photos: LabelledPhotos, batches: int, size: int, rng: np.random.Generator
    ) -> Indices:
        return rng.permutation(len(photos))[: batches * size]


class Classification(Objective):
    """A loss with a row of `weight` [classes, D] for each base class."""

    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        super().__init__(encoder, classes, recipe)
        self.weight = nn.Parameter(torch.randn(classes, self.dimensions) / self.dimensions**0.5)


class ArcmaxLoss(Classification):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return losses.arcmax(features, self.weight, targets, self.recipe.scale, self.recipe.margin)


class MetricSoftmaxLoss(Classification):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        weight = F.normalize(self.weight)
        return losses.metric_softmax(F.normalize(features), weight, targets, self.recipe.scale)


class Episodic(Objective):
    """A loss whose batch is one episode: a support set and then as many queries, class by class.

    Its targets are [B, ways], and there are as many ways as fill the batch.
    """

    shots: ClassVar[int] = 5

    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        if recipe.mixup:
            raise HandfulError(f"the {recipe.loss} loss learns from episodes, which mixup spoils")
        super().__init__(encoder, classes, recipe)

    def targets(self, labels: Tensor) -> Tensor:
        ways = torch.eye(len(labels) // (2 * self.shots), device=labels.device)
        return ways.repeat_interleave(self.shots, dim=0).repeat(2, 1)

    def _draw(
        self, photos: LabelledPhotos, batches: int, size: int, rng: np.random.Generator
    ) -> Indices:
        episodes = draw_episodes(
            photos,
            batches,
            ways=min(self.classes, max(2, size // (2 * self.shots))),
            shots=self.shots,
            queries=self.shots,
            seed=int(rng.integers(2**63)),
        )
        by_class = episodes.answers.argsort(axis=1)
        return np.hstack([episodes.support_rows, np.take_along_axis(episodes.queries, by_class, 1)])
