"""The papers' losses. Features are [..., S, D], class weights [..., N, D], targets [..., S, N].

Targets are one-hot, and a row of zeros is padding. Each loss is a mean over an episode's rows
and a sum over episodes, so an episode gets the same gradient in a batch as alone.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax(features: Tensor, weight: Tensor, targets: Tensor, scale: float = 1) -> Tensor:
    """Cross-entropy on dot products."""
    return cross_entropy(scale * features @ weight.mT, targets)


def cosmax(features: Tensor, weight: Tensor, targets: Tensor, scale: float) -> Tensor:
    """Cross-entropy on cosines."""
    return cross_entropy(scale * cosines(features, weight), targets)


def arcmax(
    features: Tensor, weight: Tensor, targets: Tensor, scale: float, margin: float
) -> Tensor:
    """Cosmax, with `margin` radians added to the angle to the right class (Afrasiyabi et al.)."""
    cos = cosines(features, weight)
    right = (cos * targets).sum(-1, keepdim=True)
    widened = right * math.cos(margin) - _root(1 - right.square()) * math.sin(margin)
    return cross_entropy(scale * (cos + targets * (widened - right)), targets)


def metric_softmax(features: Tensor, weight: Tensor, targets: Tensor, scale: float) -> Tensor:
    """Cross-entropy on negative distances, which are not squared (Fast Task Adaptation)."""
    return cross_entropy(-scale * _root(squared_distances(features, weight)), targets)


def prototypical(
    features: Tensor, targets: Tensor, anchors: Tensor, anchor_targets: Tensor, scale: float = 1
) -> Tensor:
    """Classify features by squared distance to the anchors' centroids (Snell et al.).

    With related base images as features and the support as anchors, this is centroid alignment.
    """
    distances = squared_distances(features, centroids(anchors, anchor_targets))
    return cross_entropy(-scale * distances, targets)


def wasserstein(related_scores: Tensor, novel_scores: Tensor) -> Tensor:
    """The critic's estimate of the distance: it raises this, and the encoder lowers it."""
    return related_scores.mean() - novel_scores.mean()


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    per_episode = -(targets * logits.log_softmax(-1)).sum((-2, -1)) / targets.sum((-2, -1))
    return per_episode.sum()


def centroids(features: Tensor, targets: Tensor) -> Tensor:
    return targets.mT @ features / targets.sum(-2)[..., None]


def cosines(features: Tensor, weight: Tensor) -> Tensor:
    return F.normalize(features, dim=-1) @ F.normalize(weight, dim=-1).mT


def squared_distances(features: Tensor, weight: Tensor) -> Tensor:
    lengths = features.square().sum(-1)[..., None] + weight.square().sum(-1)[..., None, :]
    return lengths - 2 * features @ weight.mT


def _root(squares: Tensor) -> Tensor:
    """A square root whose gradient is finite at zero, where a lone shot meets its centroid."""
    return torch.sqrt(squares.clamp(min=1e-6))
