"""Score each support photo with a model that has seen nothing of its scene or its group."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from handful.heads import Floats, Indices, Mask, nearest_similarity
from handful.trust.scenes import scene_weights

FOLDS = 5
NEVER = -1


@dataclass(frozen=True)
class FoldScores:
    """Of the photos that could be held out: those of classes with more than one scene."""

    rows: Indices
    labels: Indices
    weights: Floats
    """Each photo's share of its scene."""
    scores: Floats
    """[len(rows), N]"""
    similarity: Floats
    """To the nearest photo that the model was fitted on."""
    taught_share: float
    """How much of a photo's class its model learnt from, on average."""

    @property
    def balanced_weights(self) -> Floats:
        """They sum to 1, equally over the classes, and equally over the scenes of each."""
        shares = self.weights / np.bincount(self.labels, self.weights)[self.labels]
        return shares / shares.sum()


def cross_validate(
    learn: Callable[[Mask], tuple[Floats, Floats]], labels: Indices, scenes: Indices, folds: Indices
) -> FoldScores:
    """`learn` fits the photos to keep, and gives the others' scores and every photo's summary."""
    weights, rows = scene_weights(scenes), np.flatnonzero(folds != NEVER)
    scores = np.zeros((len(labels), labels.max() + 1), np.float32)
    similarity, taught = np.zeros((2, len(labels)), np.float32)
    for fold in np.unique(folds[rows]):
        out = folds == fold
        scores[out], summaries = learn(~out)
        similarity[out] = nearest_similarity(summaries[out], summaries[~out])
        taught[out] = (np.bincount(labels, weights * ~out) / np.bincount(labels, weights))[
            labels[out]
        ]
    share = float(np.average(taught[rows], weights=weights[rows])) if len(rows) else 1
    return FoldScores(rows, labels[rows], weights[rows], scores[rows], similarity[rows], share)


def assign_folds(labels: Indices, scenes: Indices, groups: Indices, count: int = FOLDS) -> Indices:
    """Each photo's fold, or `NEVER` if its class cannot spare it. Classes spread evenly.

    A group, which is any number but 0, has one fold even if it runs through several classes.
    """
    group_of_scene = np.zeros(len(scenes), np.intp)
    np.maximum.at(group_of_scene, scenes, groups)
    units = np.where(group_of_scene[scenes] > 0, -group_of_scene[scenes], scenes)
    fold_of: dict[int, int] = {}
    folds = np.full(len(labels), NEVER)
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    for rows in sorted(classes, key=lambda rows: len(set(units[rows]))):  # the fewest choices first
        own = list(dict.fromkeys(units[rows].tolist()))
        loads = np.bincount([fold_of[unit] for unit in own if unit in fold_of], minlength=count)
        for unit in own:
            if unit not in fold_of:
                fold_of[unit] = int(loads.argmin())
                loads[fold_of[unit]] += 1
        if np.count_nonzero(loads) > 1:
            folds[rows] = [fold_of[unit] for unit in units[rows].tolist()]
    return folds
