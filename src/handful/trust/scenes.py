"""Find the photos that show one scene: bursts, clips, augmented copies, and files saved again.

No distance is small in every task, so two photos are judged against three: how far a view of a
photo lies from it, how far the nearest photo of another class does, and how far its own class
spreads. A distance here is 1 less the cosine.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import numpy.typing as npt

from handful.heads import Floats, Indices, Mask, blocks
from handful.trust.hashing import as_signs, changed_bits

SCENE_RADIUS = 0.42  # of their geometric mean; chosen on bursts, clips and copies of twelve sets
# In a crowded class chance links chain up, so a large scene must hold together at a smaller radius.
LARGE_SCENE, LARGE_SCENE_SHARE = 10, 0.6
COPY_BITS = 26  # a tenth of the hash: resizing changes fewer, and unrelated photos over 90
FIXED_CAMERA_BITS = 64  # halfway to unrelated
# In view distances: classes under a fixed camera differ little, and photos of one class far less.
FIXED_CAMERA_BETWEEN, FIXED_CAMERA_PRODUCT = 3, 0.55
USUAL_VIEW_SHARE = 0.3  # of the distance to another class, for a method that takes no views
SHRINKAGE = 0.2
MAX_REFERENCES, MAX_VIEWED = 1_000, 200
IDENTICAL = 3e-6  # a few times the rounding error of a distance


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

    def narrowed(self, share: float) -> Self:
        return replace(self, radii=share * self.radii)


class Likeness:
    """What counts as one scene in a task.

    It takes the photos' features [S, D], in the order of `labels`, and for the rows in `viewed`
    those of their `views` [V, K, D].
    """

    def __init__(
        self,
        features: Floats,
        hashes: Sequence[str],
        labels: Indices,
        viewed: Indices,
        views: npt.NDArray[np.floating],
    ) -> None:
        places = np.arange(len(labels)) - np.searchsorted(labels, labels)
        rows = np.flatnonzero(places < max(1, MAX_REFERENCES // len(np.unique(labels))))
        self._references, self._labels = features[rows], labels[rows]
        apart = self._labels[:, None] != self._labels
        distances = _distances(self._references, self._references)
        between = _typical(distances.min(axis=1, where=apart, initial=2))

        if not len(viewed):  # an update has removed every one
            viewed, views = rows, self._references[None]
        among = np.isin(viewed, rows)
        sample, classes = views[:, among].astype(np.float32), labels[viewed[among]]
        self._directions, self._damping = _view_directions(
            sample[:, :: 1 + len(classes) // MAX_VIEWED]
        )
        to_views = np.full(len(classes), USUAL_VIEW_SHARE * between)
        if len(views) > 1:
            to_views = 1 - np.vecdot(sample[1:], sample[0]).mean(axis=0)
        self.view_distance = _typical(to_views)
        self._view_distances = {each: _typical(to_views[classes == each]) for each in set(classes)}
        self.yardstick = (self.view_distance * between) ** 0.5
        """A unit for the task's distances that no look-alikes can shrink."""

        # Where even different classes pass for one scene, as parts under a fixed camera do,
        # likeness proves nothing.
        signs = as_signs([hashes[row] for row in rows.tolist()])
        some = slice(None, None, 1 + len(rows) // MAX_VIEWED)
        bits = changed_bits(signs[some], signs)
        across = _typical(distances[apart]) / self.view_distance
        within = _typical(distances[~apart & ~np.eye(len(rows), dtype=bool)]) / self.view_distance
        self.fixed_camera = _typical(bits[apart[some]]) < FIXED_CAMERA_BITS or (
            across < FIXED_CAMERA_BETWEEN and across * within < FIXED_CAMERA_PRODUCT
        )

    def place(self, features: Floats, hashes: Sequence[str], labels: Indices) -> Placed:
        points, landmarks = self._damped(features), self._damped(self._references)
        view = np.array([self._view_distances.get(each, self.view_distance) for each in labels])
        other, own = np.empty((2, len(points)))
        for block in blocks(len(points)):
            distances, same = (
                _distances(points[block], landmarks),
                labels[block, None] == self._labels,
            )
            other[block] = distances.min(axis=1, where=~same, initial=2)
            own[block] = distances.max(axis=1, where=same, initial=0)
        # A class that is one take spreads less than views do, and is still to be one scene.
        other, own = other.clip(min=0), np.maximum(own, view / 2)
        scale = np.sqrt(np.minimum(view, 2 * other) * np.sqrt(other * own))
        return Placed(points, (SCENE_RADIUS * scale).astype(np.float32), as_signs(hashes), labels)

    def scenes(self, photos: Placed, groups: Sequence[str | None]) -> Indices:
        """For each photo, the row of the first photo of its class that shows its scene.

        Photos of one group are one scene, and those of two groups are not, however alike.
        """
        first, numbers = np.arange(len(groups)), group_numbers(groups)
        for label in np.unique(photos.labels):
            rows = np.flatnonzero(photos.labels == label)
            first[rows] = rows[self._firsts(photos[rows], numbers[rows])]
        for large in np.flatnonzero(np.bincount(first) > LARGE_SCENE):
            rows = np.flatnonzero(first == large)
            first[rows] = rows[
                self._firsts(photos[rows].narrowed(LARGE_SCENE_SHARE), numbers[rows])
            ]
        return first

    def twins(self, photos: Placed, others: Placed) -> Indices:
        """For each photo, the row in `others` of one that shows its scene, or -1."""
        found = np.full(len(photos.labels), -1)
        for block in blocks(len(found)):
            alike = self._alike(photos[block], others)
            found[block] = np.where(alike.any(axis=1), alike.argmax(axis=1), -1)
        return found

    def _firsts(self, photos: Placed, groups: Indices) -> Indices:
        """For each photo, the first one that a chain of links leads to."""
        parts = np.arange(len(groups))
        for block in blocks(len(groups)):
            known = (groups[block, None] > 0) & (groups > 0)
            linked = np.where(
                known, groups[block, None] == groups, self._alike(photos[block], photos)
            )
            parts = _merged(parts, block, linked)
        return np.unique(parts, return_index=True)[1][parts]

    def _damped(self, features: Floats) -> Floats:
        return np.subtract(
            features, (features @ self._directions.T * self._damping) @ self._directions
        )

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
    scatter = (views - views.mean(axis=0)).reshape(-1, views.shape[2])
    energies, mixes = np.linalg.eigh(scatter @ scatter.T)
    ridge = SHRINKAGE * energies.sum() / views.shape[1]
    kept = energies > max(ridge / 100, 1e-9)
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
