"""Score each support photo with a model that has seen no view and no copy of it."""

from dataclasses import dataclass, replace

import numpy as np

from handful.heads import Floats, Indices
from handful.task import Method, Support

FOLDS = 5
FOLDS_WHEN_TUNING = 3


@dataclass(frozen=True)
class HeldOut:
    """The photos that count: not copies, and not those that are alone in their class."""

    rows: Indices
    labels: Indices
    scores: Floats
    """[len(rows), N]"""
    similarity: Floats
    """To the nearest photo that the model was fitted on."""


def cross_validate(method: Method, support: Support, first: Indices, count: int = FOLDS) -> HeldOut:
    """`first` gives, for each photo, the row of the photo that it is a copy of, or its own."""
    labels = support.targets[0].argmax(axis=1)
    folds = _assign_folds(labels, first, count)
    scores, similarity = np.zeros_like(support.targets[0]), np.zeros(len(folds), dtype=np.float32)
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        fitted = method.fit(replace(support, targets=support.targets * ~out[:, None]))
        features = support.features[0, 0]
        if fitted.backs:
            assert support.images
            features = support.images.tuned_features(fitted.backs[0], 0, np.arange(len(folds)))
        scores[out] = fitted.head(features[None, out])[0]
        similarity[out] = (features[out] @ features[~out].T).max(axis=1)
    rows = np.flatnonzero((folds >= 0) & (first == np.arange(len(first))))
    return HeldOut(rows, labels[rows], scores[rows], similarity[rows])


def _assign_folds(labels: Indices, first: Indices, count: int) -> Indices:
    """Each photo's fold, or -1 if its class cannot spare it. Classes spread evenly over folds."""
    folds = np.full(len(labels), -1)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        distinct, position = np.unique(first[rows], return_inverse=True)
        if len(distinct) > 1:
            folds[rows] = position % count
    return folds
