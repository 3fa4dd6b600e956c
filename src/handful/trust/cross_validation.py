"""Score each support photo with a model that has seen no view and no copy of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from handful.heads import Floats, Indices, Mask, Scorer, nearest_similarity

FOLDS = 5


@dataclass(frozen=True)
class FoldScores:
    """The photos that count: not copies, and not those that are alone in their class."""

    rows: Indices
    labels: Indices
    scores: Floats
    """[len(rows), N]"""
    similarity: Floats
    """To the nearest photo that the model was fitted on."""


def cross_validate(
    learn: Callable[[Mask], tuple[Scorer, Floats]], labels: Indices, first: Indices, count: int
) -> FoldScores:
    """`learn` fits the photos that it is to keep, and gives a head with every photo's features.

    `first` gives, for each photo, the row of the photo that it is a copy of, or its own.
    """
    folds = _assign_folds(labels, first, count)
    scores = np.zeros((len(labels), labels.max() + 1), np.float32)
    similarity = np.zeros(len(labels), np.float32)
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        head, features = learn(~out)
        scores[out] = head(features[None, out])[0]
        similarity[out] = nearest_similarity(features[out], features[~out])
    rows = np.flatnonzero((folds >= 0) & (first == np.arange(len(first))))
    return FoldScores(rows, labels[rows], scores[rows], similarity[rows])


def _assign_folds(labels: Indices, first: Indices, count: int) -> Indices:
    """Each photo's fold, or -1 if its class cannot spare it. Classes spread evenly over folds."""
    folds = np.full(len(labels), -1)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        distinct, position = np.unique(first[rows], return_inverse=True)
        if len(distinct) > 1:
            folds[rows] = position % count
    return folds
