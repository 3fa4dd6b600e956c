"""Fit a method on episodes and score it on their queries."""

import warnings
from collections.abc import Iterator

import numpy as np

from handful.benchmark.episodes import Episodes
from handful.features import FeatureBank
from handful.heads import Floats, Head, Indices
from handful.task import Base, Method, Support, SupportImages

MEMORY_BUDGET = 256 * 2**20
EPISODES_IN_CACHE = 12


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
    if method.closed_form:  # its cost is in moving features, so keep them in the CPU's cache
        size = min(size, EPISODES_IN_CACHE)
    for start in range(0, len(episodes), size):
        batch = episodes[start : start + size]
        fitted = method.fit(support_for(method, batch, bank, base))
        if fitted.backs:
            yield batch, fitted.head(bank.tuned_features(fitted.backs[0], batch.query_rows[0]))
        else:
            yield batch, score_rows(fitted.head, bank.features(), batch.query_rows)


def score_rows(head: Head, features: Floats, rows: Indices) -> Floats:
    """`head(features[rows])`, as a sampled product that reads the rows where they lie."""
    import torch

    (episodes, ways, _), queries = head.weight.shape, rows.shape[1]
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
        wanted = torch.sparse_csr_tensor(
            torch.arange(episodes * ways + 1) * queries,
            torch.from_numpy(np.sort(rows).repeat(ways, axis=0).ravel()),
            torch.from_numpy(head.bias.repeat(queries)).float(),
            (episodes * ways, len(features)),
            check_invariants=False,
        )
    weight = torch.from_numpy(head.weight).float().flatten(0, 1)
    scores = torch.sparse.sampled_addmm(wanted, weight, torch.from_numpy(features).T).values()
    in_row_order = scores.view(episodes, ways, queries).mT.numpy()
    return in_row_order[np.arange(episodes)[:, None], rows.argsort().argsort()]


def support_for(
    method: Method, episodes: Episodes, bank: FeatureBank, base: FeatureBank | None
) -> Support:
    rows = episodes.support_rows
    views = [
        bank.features(view, method.augmentation).take(rows, axis=0)
        for view in range(method.view_count)
    ]
    return Support(
        np.stack(views, axis=1) if len(views) > 1 else views[0][:, None],
        episodes.targets(),
        Base(base.features(), base.photos.labels) if base else None,
        SupportImages(bank, rows, base),
    )
