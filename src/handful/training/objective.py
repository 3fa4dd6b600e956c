"""An encoder with the recipe's loss on top, and the batches that this loss needs."""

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
from handful.training.recipes import Recipe

EPISODE_SHOTS = 5


class Objective(nn.Module):
    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        super().__init__()
        self.encoder = encoder
        self.recipe = recipe
        try:
            with torch.no_grad():
                dimensions = encoder.eval()(torch.zeros(1, encoder.size, encoder.size, 3)).shape[1]
        except (RuntimeError, AssertionError) as error:
            raise HandfulError(f"{encoder.name} cannot take {encoder.size}-pixel images") from error
        if recipe.loss != "prototypical":
            self.weight = nn.Parameter(torch.randn(classes, dimensions) / dimensions**0.5)

    def forward(self, pixels: Tensor, labels: Tensor) -> Tensor:
        features = self.encoder(pixels)
        scale = self.recipe.scale
        if self.recipe.loss == "prototypical":
            anchors, queries = F.normalize(features).chunk(2)
            targets = F.one_hot(labels.unique(return_inverse=True)[1]).float().chunk(2)
            return losses.prototypical(queries, targets[1], anchors, targets[0], scale)
        targets_ = F.one_hot(labels, len(self.weight)).float()
        match self.recipe.loss:
            case "softmax":
                return losses.softmax(features, self.weight, targets_)
            case "cosmax":
                return losses.cosmax(features, self.weight, targets_, scale)
            case "arcmax":
                return losses.arcmax(features, self.weight, targets_, scale, self.recipe.margin)
            case "metric-softmax":
                unit_weight = F.normalize(self.weight)
                return losses.metric_softmax(F.normalize(features), unit_weight, targets_, scale)


def draw_batches(photos: LabelledPhotos, recipe: Recipe, processes: int, epoch: int) -> Indices:
    """One epoch's rows [steps, processes, batch]. An episode has its support first."""
    rng = np.random.default_rng([recipe.seed, epoch])
    size = min(recipe.batch_size, len(photos) // processes)
    steps = len(photos) // (processes * size)
    if recipe.loss != "prototypical":
        return rng.permutation(len(photos))[: steps * processes * size].reshape(
            steps, processes, -1
        )
    episodes = draw_episodes(
        photos,
        steps * processes,
        ways=min(len(photos.classes), max(2, size // (2 * EPISODE_SHOTS))),
        shots=EPISODE_SHOTS,
        queries=EPISODE_SHOTS,
        seed=int(rng.integers(2**63)),
    )
    return np.hstack([episodes.support_rows, episodes.query_rows]).reshape(steps, processes, -1)
