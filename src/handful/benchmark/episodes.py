"""Seeded episodes: the same for every method, and with the same queries at every shot count."""

from dataclasses import dataclass

import numpy as np

from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError
from handful.heads import Floats, Indices


@dataclass(frozen=True)
class Episodes:
    support: Indices
    """[E, ways, shots] rows of the photos."""
    queries: Indices
    """[E, ways, queries]"""

    def __len__(self) -> int:
        return len(self.support)

    def __getitem__(self, which: slice) -> "Episodes":
        return Episodes(self.support[which], self.queries[which])

    @property
    def support_rows(self) -> Indices:
        return self.support.reshape(len(self), -1)

    @property
    def query_rows(self) -> Indices:
        return self.queries.reshape(len(self), -1)

    def targets(self) -> Floats:
        """The support's one-hot labels [E, S, N]."""
        _, ways, shots = self.support.shape
        return np.tile(np.eye(ways, dtype=np.float32).repeat(shots, axis=0), (len(self), 1, 1))

    def accuracy(self, scores: Floats) -> Floats:
        """The share of each episode's queries that scores [E, Q, N] get right."""
        guesses = scores.argmax(axis=-1).reshape(self.queries.shape)
        return (guesses == np.arange(guesses.shape[1])[:, None]).mean(axis=(1, 2))


def draw_episodes(
    photos: LabelledPhotos, count: int, *, ways: int, shots: int, queries: int, seed: int
) -> Episodes:
    """Draw `count` episodes. Asking for more adds episodes and changes none."""
    require_enough(photos, ways, shots + queries, f"{shots} shots and {queries} queries")
    drawn = np.empty((count, ways, queries + shots), dtype=np.intp)
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        for way, label in enumerate(rng.permutation(len(photos.classes))[:ways]):
            drawn[index, way] = rng.permutation(photos.rows[label])[: queries + shots]
    return Episodes(support=drawn[..., queries:], queries=drawn[..., :queries])


def require_enough(photos: LabelledPhotos, ways: int, per_class: int, purpose: str) -> None:
    if ways > len(photos.classes):
        raise HandfulError(
            f"{ways} ways need {ways} classes, but the split has {len(photos.classes)}"
        )
    for name, rows in zip(photos.classes, photos.rows, strict=True):
        if len(rows) < per_class:
            raise HandfulError(
                f"class '{name}' has {len(rows)} distinct photos, but {purpose} need {per_class}"
            )
