"""Recognise a photo that was saved again, resized, or shot twice in a burst."""

import numpy as np

from handful.heads import Floats, Indices, unit

SHARE_OF_VIEW_DISTANCE = 0.25
WITHOUT_VIEWS = 0.002


def copy_radius(features: Floats) -> Floats:
    """For each photo of [V, S, D], the cosine distance within which another is a copy of it.

    Drawings differ far less than snapshots do, so the yardstick is the photo's own views.
    """
    if len(features) == 1:
        return np.full(features.shape[1], WITHOUT_VIEWS, dtype=np.float32)
    to_views = np.median(1 - np.vecdot(features[1:], features[0]), axis=0)
    return np.maximum(SHARE_OF_VIEW_DISTANCE * to_views, 1e-4)


def originals(features: Floats, labels: Indices) -> Indices:
    """For each photo, the row of the first photo of its class that it is a copy of, or its own."""
    photos, radius = unit(features[0]), copy_radius(features)
    first = np.arange(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        for block in np.array_split(rows, range(1024, len(rows), 1024)):
            close = 1 - photos[block] @ photos[rows].T < radius[rows]
            for row, match in zip(block, rows[close.argmax(axis=1)], strict=True):
                first[row] = first[match]
    return first
