"""The default method: linear discriminant analysis that learns from views what to ignore."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from handful.data.augmentation import Augmentation, View
from handful.heads import Floats, Head
from handful.task import Base, Fitted, Method, Support

# No flips and no change of hue: in characters, signs and stains they change the class.
AUGMENTATION = Augmentation(min_area=0.6, max_area=1.3, max_aspect=1.2, degrees=12, jitter=0.15)
VIEW_WEIGHT = 1.5
BASE_WEIGHT = 50  # a whole base set counts as much as this many support photos
LENGTH_PENALTY = 0.4


class Discriminant(Method):
    """Compare a photo with each class centre, after shrinking the directions that do not matter.

    Those are the ones in which photos of one class differ, and those in which views of one photo
    differ. Base classes, if given, show more of the first kind. Every class counts the same,
    however many photos it has.
    """

    name = "discriminant"
    base = "optional"

    views: PositiveInt = 5
    shrinkage: PositiveFloat = 0.2
    """Added to the scatter's diagonal, in units of one photo's share of its trace."""

    @property
    def support_views(self) -> Sequence[View]:
        return AUGMENTATION.views(self.views)

    def fit(self, support: Support) -> Fitted:
        return Fitted(self.train(support))

    def train(self, support: Support) -> Head:
        episodes = zip(support.features, support.targets, strict=True)
        return Head.concatenate([self._fit_one(*each, support.base) for each in episodes])

    def _fit_one(self, features: Floats, targets: Floats, base: Base | None) -> Head:
        real = targets.any(axis=1)
        features, targets = features[:, real], targets[real]
        photos = features.mean(axis=0)
        centres = Support(photos[None, None], targets[None]).centroids()[0]
        between_views = np.tensordot(VIEW_WEIGHT * _contrasts(len(features)), features, axes=1)
        scatter = np.concatenate([photos - centres[targets.argmax(axis=1)], *between_views])
        per_photo = _energy(scatter) / len(photos)
        if base:
            factor = (BASE_WEIGHT * per_photo / _energy(base.scatter)) ** 0.5
            scatter = np.concatenate([scatter, factor * base.scatter])

        origin = centres.mean(axis=0)
        offsets = centres - origin
        directions = _whiten(offsets, scatter, self.shrinkage * per_photo)
        # Unit directions keep a class with few photos, and so a noisy centre, in the running.
        lengths = np.sqrt(np.vecdot(directions, offsets).clip(min=1e-12))
        weight = directions / lengths[:, None]
        return Head(weight[None], (-weight @ origin - LENGTH_PENALTY * lengths)[None])


def _contrasts(views: int) -> Floats:
    """[V - 1, V]: rows with the same covariance as V offsets from their mean, but one fewer."""
    basis = np.linalg.svd(np.ones((1, views), dtype=np.float32))[2][1:]
    return basis / views**0.5


def _energy(rows: Floats) -> float:
    return max(float(np.vecdot(rows, rows).sum()), 1e-3)


def _whiten(vectors: Floats, rows: Floats, ridge: float) -> Floats:
    """`vectors` times the inverse of (I + rowsᵀ rows / ridge), by the smaller of two systems."""
    if len(rows) < rows.shape[1]:
        return vectors - _solve(rows @ rows.T, ridge, rows @ vectors.T).T @ rows
    return ridge * _solve(rows.T @ rows, ridge, vectors.T).T


def _solve(gram: Floats, ridge: float, right: Floats) -> Floats:
    gram[np.diag_indices_from(gram)] += ridge
    return np.linalg.solve(gram, right)
