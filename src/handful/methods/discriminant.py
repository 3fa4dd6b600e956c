"""Linear discriminant analysis that learns from views what to ignore."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from handful.data.augmentation import Augmentation, View
from handful.heads import Floats, Head, Indices
from handful.task import Fitted, Method, Support

# No flips and no change of hue: in characters, signs and stains they change the class.
AUGMENTATION = Augmentation(min_area=0.6, max_area=1.3, max_aspect=1.2, degrees=12, jitter=0.15)
# benchmarks/constants.py shows what each of these is worth.
VIEW_WEIGHT = 1.5  # views are milder than the changes between real photos, so they count for more
BASE_WEIGHT = 50  # a whole base set counts as much as this many support photos
LENGTH_PENALTY = 0.4  # a little under halfway, as chance makes every centre seem further out
NOISE_CREDIT = 0.5  # a score is half a squared distance, so half of what chance adds to one
MAX_NOISE_ROWS = 100


@dataclass(frozen=True)
class Variation:
    """One episode's class centres, and the offsets that are no change of class."""

    labels: Indices
    weights: Floats
    """[S]: each photo's share of its scene."""
    centres: Floats
    """[N, D]"""
    residuals: Floats
    """[S, D], of each photo from the centre of its class."""
    between_views: Floats
    """[R, D], already weighted."""
    in_base: Floats
    """[M, D], of each base photo from the centre of its class."""

    @classmethod
    def of(cls, support: Support, episode: int) -> Self:
        features, targets = support.features[episode], support.weighted_targets[episode]
        real, labels, weights = targets.any(axis=1), targets.argmax(axis=1), targets.sum(axis=1)
        rows, views = support.viewed or (np.arange(len(real)), features)
        rows, views = rows[real[rows]], views[:, real[rows]]
        photos = features[0, real]
        photos[real.cumsum()[rows] - 1] = views.mean(axis=0)
        centres = Support(photos[None, None], targets[None, real]).centroids()[0]
        photos -= centres[labels[real]]

        # The photos with views stand for their class, in which they may be a few frames of many.
        shares = np.bincount(labels[rows])[labels[rows]] / np.bincount(labels[real])[labels[rows]]
        between_views = np.tensordot(_contrasts(len(views)), views, axes=1)
        between_views *= np.sqrt(np.minimum(weights[rows] / shares, 1, dtype=np.float32))[:, None]
        in_base = support.base.scatter if support.base else photos[:0]
        return cls(
            labels[real],
            weights[real],
            centres,
            photos,
            between_views.reshape(-1, photos.shape[1]),
            in_base,
        )

    @property
    def sizes(self) -> Floats:
        """[N]: the scenes of each class."""
        return np.bincount(self.labels, self.weights).astype(np.float32)

    @property
    def shots(self) -> float:
        """The usual number of scenes a class, which small classes decide."""
        return float(1 / np.mean(1 / self.sizes))

    def variances(self) -> Floats:
        """[D]: of each feature within a class."""
        of_photos = np.einsum("s,sd,sd->d", self.weights, self.residuals, self.residuals)
        of_views = np.einsum("rd,rd->d", self.between_views, self.between_views)
        return (of_photos + of_views) / self.weights.sum()

    def rescaled(self, columns: Indices, scales: Floats) -> Self:
        tables = ("centres", "residuals", "between_views", "in_base")
        return replace(self, **{name: getattr(self, name)[:, columns] * scales for name in tables})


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
        episodes = (Variation.of(support, each) for each in range(len(support.targets)))
        return Head.concatenate([self.separate(each, support) for each in episodes])

    def separate(self, seen: Variation, support: Support) -> Head:
        """The head of one of the support's episodes."""
        labels, weights, sizes, residuals = seen.labels, seen.weights, seen.sizes, seen.residuals
        scatter = np.concatenate(
            [np.sqrt(weights[:, None]) * residuals, VIEW_WEIGHT * seen.between_views]
        )
        per_photo = _energy(scatter) / weights.sum()
        if len(seen.in_base):
            factor = (BASE_WEIGHT * per_photo / _energy(seen.in_base)) ** 0.5
            scatter = np.concatenate([scatter, factor * seen.in_base])

        origin = seen.centres.mean(axis=0)
        offsets = seen.centres - origin
        sampled = np.flatnonzero(sizes[labels] > 1.5)[:: 1 + len(labels) // MAX_NOISE_ROWS]
        ridge = self.shrinkage * per_photo
        whitened = _whiten(np.concatenate([offsets, residuals[sampled]]), scatter, ridge)
        directions = whitened[: len(offsets)]
        # Unit directions keep a class with few photos, and so a noisy centre, in the running.
        lengths = np.sqrt(np.vecdot(directions, offsets).clip(min=1e-12))
        weight = directions / lengths[:, None]
        bias = -weight @ origin - LENGTH_PENALTY * lengths
        if len(sampled):
            # The fewer its photos, the further chance puts a centre from new photos of its class.
            energies = np.vecdot(whitened[len(offsets) :], residuals[sampled])
            unseen = energies / (1 - weights[sampled] * energies / ridge).clip(min=0.01)
            noise = np.mean(unseen / (1 - 1 / sizes[labels[sampled]]))
            noise /= sizes.clip(min=1.5)  # or one stray photo, as its own class, draws in too many
            bias += NOISE_CREDIT * (noise - noise.mean()) / lengths
        return Head(weight[None], bias[None])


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
