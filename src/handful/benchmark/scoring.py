"""Fit a method on episodes and score it on their queries."""

from collections.abc import Iterator

import numpy as np

from handful.benchmark.episodes import Episodes
from handful.features import FeatureBank
from handful.heads import Floats, Head, Indices
from handful.task import Base, Method, Support, SupportImages

MEMORY_BUDGET = 256 * 2**20


def score_in_batches(
    method: Method,
    episodes: Episodes,
    bank: FeatureBank,
    base: FeatureBank | None = None,
    memory: int = MEMORY_BUDGET,
) -> Iterator[tuple[Episodes, Floats]]:
    """Yield each batch of episodes with the scores [E, Q, N] of its queries."""
    floats = method.floats_per_episode(episodes.support[0].size, bank.features().shape[1])
    size = 1 if method.tunes else max(1, memory // (4 * floats))
    for start in range(0, len(episodes), size):
        batch = episodes[start : start + size]
        fitted = method.fit(support_for(method, batch, bank, base))
        if fitted.backs:
            yield batch, fitted.head(bank.tuned_features(fitted.backs[0], batch.query_rows[0]))
        else:
            yield batch, score_rows(fitted.head, bank.features(), batch.query_rows)


def score_rows(head: Head, features: Floats, rows: Indices) -> Floats:
    """`head(features[rows])`, an episode at a time, so that the gathered rows stay in cache."""
    scores = [weight @ features[which].T for weight, which in zip(head.weight, rows, strict=True)]
    return np.stack(scores).mT + head.bias[:, None]


def support_for(
    method: Method, episodes: Episodes, bank: FeatureBank, base: FeatureBank | None
) -> Support:
    rows = episodes.support_rows
    views = [bank.features(view, method.augmentation)[rows] for view in range(method.view_count)]
    return Support(
        np.stack(views, axis=1),
        episodes.targets(),
        Base(base.features(), base.photos.labels) if base else None,
        SupportImages(bank, rows, base),
    )
