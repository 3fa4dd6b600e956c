"""Seeded episodes: the same for every method, and with the same queries at every shot count."""

from dataclasses import dataclass

import numpy as np

from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError
from handful.heads import Floats, Indices

# A rare draw that a class cannot fill is made again. Many would change the distribution.
DIRICHLET_TRIES = 3


@dataclass(frozen=True)
class Episodes:
    support: Indices
    """[E, ways, shots] rows of the photos."""
    queries: Indices
    """[E, Q], shuffled, so that a query's place does not give its class away."""
    answers: Indices
    """[E, Q]"""

    def __len__(self) -> int:
        return len(self.support)

    def __getitem__(self, which: slice) -> "Episodes":
        return Episodes(self.support[which], self.queries[which], self.answers[which])

    @property
    def support_rows(self) -> Indices:
        return self.support.reshape(len(self), -1)

    def targets(self) -> Floats:
        """The support's one-hot labels [E, S, N]."""
        _, ways, shots = self.support.shape
        return np.tile(np.eye(ways, dtype=np.float32).repeat(shots, axis=0), (len(self), 1, 1))

    def accuracy(self, scores: Floats) -> Floats:
        """The share of each episode's queries that scores [E, Q, N] get right."""
        return (scores.argmax(axis=-1) == self.answers).mean(axis=1)


def draw_episodes(
    photos: LabelledPhotos,
    count: int,
    *,
    ways: int,
    shots: int,
    queries: int,
    seed: int,
    dirichlet: float | None = None,
) -> Episodes:
    """Draw `count` episodes. Asking for more adds episodes and changes none.

    With `dirichlet`, the classes share the queries unequally (Veilleux et al., 2021).
    """
    require_enough(photos, ways, shots + queries, f"{shots} shots and {queries} queries")
    drawn = []
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        labels = rng.permutation(len(photos.classes))[:ways]
        members = [rng.permutation(photos.rows[label]) for label in labels]
        counts = np.full(ways, queries)
        if dirichlet:
            spare = [len(rows) - shots for rows in members]
            counts = _unequal_counts(rng, dirichlet, ways * queries, spare)
        support = [rows[queries : queries + shots] for rows in members]
        # A class with more than its share takes them from the end, clear of the support.
        rest = [np.concatenate([rows[:queries], rows[queries:][::-1]]) for rows in members]
        asked = np.concatenate([rows[:share] for rows, share in zip(rest, counts, strict=True)])
        order = rng.permutation(len(asked))
        drawn.append((support, asked[order], np.repeat(range(ways), counts)[order]))
    return Episodes(*map(np.array, zip(*drawn, strict=True)))


def _unequal_counts(
    rng: np.random.Generator, alpha: float, total: int, spare: list[int]
) -> Indices:
    for _ in range(DIRICHLET_TRIES):
        ends = (rng.dirichlet([alpha] * len(spare)).cumsum() * total).round()
        counts = np.diff(ends, prepend=0).astype(np.intp)
        if (counts <= spare).all():
            return counts
    raise HandfulError(
        f"a class with {min(spare)} photos beside its support is too small for these unequal "
        "query counts; ask for fewer queries"
    )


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
