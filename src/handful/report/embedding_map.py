"""Features laid out on a plane, so that photos which look alike to the model lie together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from handful.heads import Floats
from handful.model.support_set import SupportPhoto
from handful.trust.assessment import Outcome

MAX_POINTS = 1000


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    name: str
    label: str


def embedding_map(features: Floats, photos: Sequence[SupportPhoto | Outcome]) -> list[Point]:
    """A t-SNE map with coordinates from 0 to 1. Of many photos it shows an even sample."""
    rows = np.unique(np.linspace(0, len(photos) - 1, MAX_POINTS).round().astype(int))
    if len(rows) < 4:
        return []
    with threadpool_limits(1):  # on a busy machine its threads wait for each other for minutes
        plane = TSNE(perplexity=min(30, len(rows) / 4), random_state=0).fit_transform(
            features[rows]
        )
    plane = (plane - plane.min(axis=0)) / np.ptp(plane, axis=0).clip(min=1e-9)
    return [
        Point(float(x), float(y), photos[row].name, photos[row].label)
        for row, (x, y) in zip(rows, plane, strict=True)
    ]
