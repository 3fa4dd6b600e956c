"""Find the photos that show one scene: bursts, clips, augmented copies, and files saved again.

No distance is small in every task, so two photos are judged by a yardstick that look-alikes
cannot shrink: the geometric mean of how far a view of a photo lies from it, and how far the
nearest photo of another class does. A distance here is 1 less the cosine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt

from handful.heads import Floats, Indices, Mask, blocks
from handful.trust.hashing import as_signs, changed_bits

SCENE_RADIUS = 0.6  # in yardsticks; it leaves the estimate from bursts closest to the true one
COPY_BITS = 26  # a tenth of the hash: resizing changes fewer, and unrelated photos over 90
FIXED_CAMERA_BITS = 64  # halfway to unrelated
FIXED_CAMERA_BETWEEN = 1.5  # in view distances: its classes differ about as much as views do,
FIXED_CAMERA_WITHIN = 0.45  # and photos of one class far less
USUAL_VIEW_SHARE = 0.3  # of the distance to another class, for a method that takes no views
SHRINKAGE = 0.2
MAX_REFERENCES, MAX_VIEWED = 1_000, 200
IDENTICAL = 1e-4  # int8 rounding alone moves a photo further


@dataclass(frozen=True)
class Placed:
    """S photos, ready to be compared."""

    points: Floats
    """[S, D]: their features, with the directions in which views differ damped."""
    radii: Floats
    signs: Floats
    """[S, bits], of their perceptual hashes."""
    labels: Indices

    def __getitem__(self, rows: Indices | slice) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))


class Likeness:
    """What counts as one scene in a task. It takes features [V, S, D], in the order of `labels`."""

    def __init__(
        self, views: npt.NDArray[np.floating], hashes: Sequence[str], labels: Indices
    ) -> None:
        places = np.arange(len(labels)) - np.searchsorted(labels, labels)
        rows = np.flatnonzero(places < max(1, MAX_REFERENCES // len(np.unique(labels))))
        self._references, self._labels = views[0, rows].astype(np.float32), labels[rows]
        apart = self._labels[:, None] != self._labels
        distances = _distances(self._references, self._references)
        between = _typical(distances.min(axis=1, where=apart, initial=2))

        viewed = np.flatnonzero((views != views[0]).any(axis=(0, 2)))
        sample = views[:, viewed[:: 1 + len(viewed) // MAX_VIEWED]].astype(np.float32)
        self._directions, self._damping = _view_directions(sample)
        self.view_distance = USUAL_VIEW_SHARE * between
        if len(viewed):
            self.view_distance = _typical(1 - np.vecdot(sample[1:], sample[0]).mean(axis=0))
        self.yardstick = (self.view_distance * between) ** 0.5

        # Where even different classes pass for one scene, as parts under a fixed camera do,
        # likeness proves nothing.
        some = slice(None, None, 1 + len(rows) // MAX_VIEWED)
        signs = as_signs([hashes[row] for row in rows.tolist()])
        bits = changed_bits(signs[some], signs)
        within = distances[~apart & ~np.eye(len(rows), dtype=bool)]
        self.fixed_camera = _typical(bits[apart[some]]) < FIXED_CAMERA_BITS or (
            _typical(distances[apart]) < FIXED_CAMERA_BETWEEN * self.view_distance
            and _typical(within) < FIXED_CAMERA_WITHIN * self.view_distance
        )

    def place(
        self, features: Floats, hashes: Sequence[str], labels: Indices, share: float = 1
    ) -> Placed:
        """A `share` under 1 narrows the photos' radii."""
        points, landmarks = self._damped(features), self._damped(self._references)
        radii = np.empty(len(points), np.float32)
        for block in blocks(len(points)):
            apart = labels[block, None] != self._labels
            plain, damped = (
                _distances(*pair).min(axis=1, where=apart, initial=2).clip(min=IDENTICAL)
                for pair in [(features[block], self._references), (points[block], landmarks)]
            )
            radii[block] = share * SCENE_RADIUS * damped * np.sqrt(self.view_distance / plain)
        return Placed(points, radii, as_signs(hashes), labels)

    def scenes(self, photos: Placed, groups: Sequence[str | None]) -> Indices:
        """For each photo, the row of the first photo of its class that shows its scene.

        Photos of one group are one scene, and those of two groups are not, however alike.
        """
        first, numbers = np.arange(len(groups)), group_numbers(groups)
        for label in np.unique(photos.labels):
            rows = np.flatnonzero(photos.labels == label)
            members, given, parts = photos[rows], numbers[rows], np.arange(len(rows))
            for block in blocks(len(rows)):
                known = (given[block, None] > 0) & (given > 0)
                alike = self._alike(members[block], members)
                parts = _merged(parts, block, np.where(known, given[block, None] == given, alike))
            first[rows] = rows[np.unique(parts, return_index=True)[1][parts]]
        return first

    def twins(self, photos: Placed, others: Placed) -> Indices:
        """For each photo, the row in `others` of one that shows its scene, or -1."""
        found = np.full(len(photos.labels), -1)
        for block in blocks(len(found)):
            alike = self._alike(photos[block], others)
            found[block] = np.where(alike.any(axis=1), alike.argmax(axis=1), -1)
        return found

    def _damped(self, features: Floats) -> Floats:
        return features - (features @ self._directions.T * self._damping) @ self._directions

    def _alike(self, photos: Placed, others: Placed) -> Mask:
        distances = _distances(photos.points, others.points)
        alike = distances < IDENTICAL
        if not self.fixed_camera:
            alike |= distances < np.sqrt(photos.radii[:, None] * others.radii)
            alike |= changed_bits(photos.signs, others.signs) <= COPY_BITS
        # Across classes, a mirror image may be another thing, as b is to d.
        return alike & (photos.labels[:, None] == others.labels)


def group_numbers(groups: Sequence[str | None]) -> Indices:
    """A number for each photo's group, and 0 for a photo with none."""
    return np.unique(["", *(each or "" for each in groups)], return_inverse=True)[1][1:]


def scene_weights(scenes: Indices) -> Floats:
    """Each photo's share of its scene."""
    return (1 / np.bincount(scenes)[scenes]).astype(np.float32)


def _view_directions(views: Floats) -> tuple[Floats, Floats]:
    """Unit directions [K, D] in which views of a photo differ, and how much of each to drop."""
    if not views.size:
        return views[0], np.empty(0, np.float32)
    scatter = (views - views.mean(axis=0)).reshape(-1, views.shape[2])
    energies, mixes = np.linalg.eigh(scatter @ scatter.T)
    ridge = SHRINKAGE * energies.sum() / views.shape[1]
    kept = energies > ridge / 100
    directions = mixes[:, kept].T @ scatter / np.sqrt(energies[kept, None])
    return directions, 1 - 1 / np.sqrt(1 + energies[kept] / ridge)


def _merged(parts: Indices, block: slice, linked: Mask) -> Indices:
    from scipy.sparse import coo_array  # slow to import, and predicting does without it
    from scipy.sparse.csgraph import connected_components

    rows, columns = linked.nonzero()
    links = coo_array(
        (np.ones(len(rows), bool), (parts[block][rows], parts[columns])), (len(parts),) * 2
    )
    return np.unique(connected_components(links, directed=False)[1][parts], return_inverse=True)[1]


def _distances(points: Floats, others: Floats) -> Floats:
    return (np.vecdot(points, points)[:, None] + np.vecdot(others, others)) / 2 - points @ others.T


def _typical(values: Floats) -> float:
    return max(float(np.median(values)) if values.size else 0, IDENTICAL)
