"""Find the base photos that resemble each novel class (Afrasiyabi et al., 2020)."""

from typing import Literal, TypeAlias

import numpy as np

from handful.heads import Floats, Indices

Pool: TypeAlias = Literal["won", "classes"]

FOCUS = 3  # a base class that is won half as often gives an eighth as many photos


def related_bases(scores: Floats, labels: Indices, per_class: int, pool: Pool) -> list[Indices]:
    """For each novel class, the rows of its related base photos. None is ever empty.

    `scores` [M, N] are the novel classifier's on the base photos, whose classes are `labels`.
    Novel classes choose in turn, each taking the free base classes that it wins most of. Its
    pool is the photos that it has `won`, or a sample of those `classes`, won or not.
    """
    ways, sizes = scores.shape[1], np.bincount(labels)
    per_class = max(1, min(per_class, len(sizes) // ways))
    winners = scores.argmax(axis=1)
    free = np.ones(len(sizes), dtype=bool)
    related = []
    for novel in range(ways):
        if not free.any():  # there are fewer base classes than novel ones, so they are shared
            free[:] = True
        share = np.bincount(labels, winners == novel) / sizes
        mean_score = np.bincount(labels, scores[:, novel]) / sizes  # breaks ties
        chosen = np.lexsort((-mean_score, -share, ~free))[:per_class]
        free[chosen] = False
        members = np.isin(labels, chosen)
        won = members & (winners == novel)
        if not won.any():
            related.append(np.flatnonzero(members))
        elif pool == "won":
            related.append(np.flatnonzero(won))
        else:
            related.append(_sample_classes(labels, chosen, share[chosen].tolist()))
    return related


def _sample_classes(labels: Indices, classes: Indices, shares: list[float]) -> Indices:
    """All of the class with the largest share, and less of each of the others."""
    rng = np.random.default_rng(0)  # the order of files is seldom random
    samples = []
    for label, share in zip(classes, shares, strict=True):
        rows = rng.permutation(np.flatnonzero(labels == label))
        samples.append(rows[: round(len(rows) * (share / max(shares)) ** FOCUS)])
    return np.concatenate(samples)
