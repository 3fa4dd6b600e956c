"""Fit a method on episodes and score it on their queries."""

import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from handful.benchmark.bank import FeatureBank
from handful.benchmark.checks import fit_checked, refuse_leaks, require_shape
from handful.benchmark.episodes import Episodes
from handful.benchmark.protocol import MEMORY_BUDGET
from handful.errors import HandfulError
from handful.heads import Floats
from handful.nn.activations import SupportImages
from handful.task import Base, Method, Support, TuningMethod

CHECKED_EPISODES = 4


class Scored(NamedTuple):
    episodes: Episodes
    scores: Floats
    """[E, Q, N], of their queries."""
    seconds: float
    """Without the one-time filling of the caches."""


def score_in_batches(
    method: Method,
    episodes: Episodes,
    bank: FeatureBank,
    base: FeatureBank | None = None,
    memory: int = MEMORY_BUDGET,
) -> Iterator[Scored]:
    def clock() -> float:
        filling = sum(each.activations.seconds_filling for each in (bank, base) if each)
        return time.perf_counter() - filling

    bank.fetch(episodes.support_rows, method.support_views)
    if base:
        base.features()
    size = 1
    if not isinstance(method, TuningMethod):
        bank.fetch(episodes.queries, method.support_views[:1])
        dimensions = bank.features(episodes.support_rows[0]).shape[1]
        floats = method.floats_per_episode(episodes.support[0].size, dimensions)
        size = max(1, memory // (4 * (floats + episodes.queries[0].size * dimensions)))
    score = partial(_score, method, bank=bank, base=base)
    if not method.built_in:
        refuse_leaks(method, episodes[: min(size, CHECKED_EPISODES)], score)
    for first in range(0, len(episodes), size):
        batch, start = episodes[first : first + size], clock()
        yield Scored(batch, score(batch), clock() - start)


def _score(method: Method, batch: Episodes, bank: FeatureBank, base: FeatureBank | None) -> Floats:
    fitted = fit_checked(method, support_for(method, batch, bank, base))
    if fitted.tails:
        queries = bank.activations.features(fitted.tails[0], batch.queries[0])[None]
    else:
        queries = bank.features(batch.queries)
    scores = fitted.head(queries)
    require_shape(method, "scores", scores, (*batch.queries.shape, batch.support.shape[1]))
    if np.isnan(scores).any():
        raise HandfulError(f"{method.name} diverged; try a lower learning-rate")
    return scores


def support_for(
    method: Method, episodes: Episodes, bank: FeatureBank, base: FeatureBank | None
) -> Support:
    rows = episodes.support_rows
    return Support(
        np.stack([bank.features(rows, view) for view in method.support_views], axis=1),
        episodes.targets(),
        Base(base.features(), base.photos.labels) if base else None,
        SupportImages(bank.activations, rows, base.activations if base else None),
    )
