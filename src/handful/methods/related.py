"""Find the base photos that resemble each novel class (Afrasiyabi et al., 2020)."""

import numpy as np

from handful.heads import Floats, Indices


def related_bases(scores: Floats, labels: Indices, per_class: int) -> list[Indices]:
    """For each novel class, the rows of its related base photos. None is ever empty.

    `scores` [M, N] are the novel classifier's on the base photos, whose classes are `labels`.
    Novel classes choose in turn, each taking the free base classes that it wins most of, and
    keeping the photos that it wins.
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
        related.append(np.flatnonzero(won if won.any() else members))
    return related
