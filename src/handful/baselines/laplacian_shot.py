"""LaplacianShot (Ziko et al., 2020): near a centroid, and in the class of neighbouring queries."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat
from scipy.special import softmax

from handful.heads import Floats, Head, Scorer, unit
from handful.task import Fitted, Method, Support


class LaplacianShot(Method):
    name = "laplacian-shot"
    transductive: ClassVar = True

    steps: NonNegativeInt = 20
    neighbours: NonNegativeInt = 2
    smoothing: NonNegativeFloat = 0.7
    """The paper's lambda: the pull of each neighbour."""
    scale: PositiveFloat = 1
    """Multiplies the squared distances to the centroids."""

    def fit(self, support: Support) -> Fitted:
        return Fitted(_Smoothed(self, support))


@dataclass(frozen=True)
class _Smoothed(Scorer):
    method: LaplacianShot
    support: Support

    def __call__(self, features: Floats) -> Floats:
        method = self.method
        own = 2 * method.scale * Head.nearest(_rectified(self.support, features))(features)
        pulls = method.smoothing * _neighbours(features, method.neighbours)
        scores = own
        for _ in range(method.steps):
            scores = own + pulls @ softmax(scores, axis=-1)
        return scores


def _rectified(support: Support, queries: Floats) -> Floats:
    """Centroids [E, N, D] that take in the queries nearest to them (Liu et al., 2020)."""
    known, directions = support.features[:, 0], unit(support.centroids())
    real = support.targets.sum(axis=-1, keepdims=True)
    middle = real.mT @ known / real.sum(axis=1, keepdims=True)
    shifted = queries + (middle - queries.mean(axis=1, keepdims=True))
    cosines = shifted @ directions.mT / np.sqrt(np.vecdot(shifted, shifted))[..., None]
    of_queries = np.exp(cosines) * (cosines == cosines.max(axis=-1, keepdims=True))
    of_support = np.exp(known @ directions.mT) * support.targets
    total = of_support.sum(axis=1) + of_queries.sum(axis=1)
    return (of_support.mT @ known + of_queries.mT @ shifted) / total[..., None]


def _neighbours(queries: Floats, count: int) -> Floats:
    """[E, Q, Q]: 1 for each query's nearest others."""
    likeness = queries @ queries.mT
    links = np.zeros_like(likeness)
    np.put_along_axis(links, np.argsort(-likeness)[..., 1 : count + 1], 1, axis=-1)
    return links
