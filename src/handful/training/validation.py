"""Episodic validation, and the rule that stops a run early."""

import logging
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from handful.benchmark.episodes import draw_episodes, require_enough
from handful.data.labelled import LabelledPhotos
from handful.heads import Floats, Head, unit
from handful.training.recipes import Recipe

log = logging.getLogger(__name__)

MAX_PHOTOS_PER_CLASS = 200
MIN_WINDOW = 3


class Validation:
    """The same 5-way 5-shot episodes after every epoch; smaller ones if the classes are small."""

    def __init__(self, photos: LabelledPhotos, recipe: Recipe) -> None:
        require_enough(photos, 2, 2, "validation episodes")
        # Embedding every photo of large classes would cost more than it would add.
        self.photos = photos.at_most(MAX_PHOTOS_PER_CLASS)
        smallest = min(map(len, self.photos.rows))
        shots = min(5, smallest // 2)
        ways = min(5, len(photos.classes))
        queries = min(15, smallest - shots)
        if (ways, shots, queries) != (5, 5, 15):
            message = "The validation classes allow only %d ways, %d shots and %d queries"
            log.warning(message, ways, shots, queries)
        self.episodes = draw_episodes(
            self.photos,
            recipe.val_episodes,
            ways=ways,
            shots=shots,
            queries=queries,
            seed=0,
        )

    def accuracy(self, features: Floats) -> float:
        """Nearest-centroid accuracy in percent, given the features of `self.photos`."""
        features = unit(features)
        scores = [
            Head.nearest(features[support].mean(axis=1))(features[queries])
            for support, queries in zip(self.episodes.support, self.episodes.queries, strict=True)
        ]
        return 100 * float(self.episodes.accuracy(np.stack(scores)).mean())


def should_stop(accuracies: Sequence[float], recipe: Recipe) -> bool:
    """Whether the mean over the latest window of epochs is below that of the window before."""
    # Accuracy at another input size is not comparable, so only full-size epochs count.
    full_size = [
        each for epoch, each in enumerate(accuracies) if recipe.size_at(epoch) == recipe.size
    ]
    window = max(MIN_WINDOW, round(recipe.window * recipe.epochs))
    if not recipe.window or len(full_size) < 2 * window or len(accuracies) == recipe.epochs:
        return False
    return fmean(full_size[-window:]) < fmean(full_size[-2 * window : -window])
