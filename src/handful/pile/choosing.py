"""Which photos of a pile are most worth a label."""

from collections.abc import Sequence

import numpy as np

from handful.heads import Floats, Indices, nearest_similarity
from handful.model.model import Model
from handful.pile.grouping import main_directions

MAX_CANDIDATES = 2_000  # of each kind, so that the work grows no faster than the pile
EXPLORING_TURN = 4  # every so many picks go where labels are scarcest, to find rare classes
SCENE_SHARE = 0.25  # of the usual distance between two photos of the pile
SCENE_VIEWS = 3  # and at most this many times the distance to a view


def worth_labelling(
    features: Floats, count: int, model: Model | None = None, labelled: Sequence[int] = ()
) -> list[int]:
    """Rows of `features`, best first: none `labelled`, and none of a scene that has been taken.

    An exploring pick is the photo that brings the pile closest to some labelled photo, which is
    a typical one of a large unlabelled group. Any other is the one that `model` finds hardest to
    place, unless it is like an earlier pick. Without a model, all of them explore.
    """
    done = np.array(labelled, np.intp)
    rest = np.setdiff1d(np.arange(len(features)), done)
    if len(rest) < 2:
        return rest.tolist()
    rows = rest[:: 1 + len(rest) // max(MAX_CANDIDATES, 2 * count)]
    margins = _margins(model, features) if model else np.zeros(len(features), np.float32)
    if model:
        rows = np.union1d(rows, rest[np.argsort(margins[rest])[:MAX_CANDIDATES]])
    points = main_directions(features[np.concatenate([rows, done])])
    candidates, taken = points[: len(rows)], points[len(rows) :]
    similarities, margins = candidates @ candidates.T, margins[rows]

    own, bar = features[rows], 1 - _scene_radius(features[rows], model)
    covered, free = np.full(len(rows), -1, np.float32), np.ones(len(rows), bool)
    if len(done):
        covered = nearest_similarity(candidates, taken)
        free = nearest_similarity(own, features[done]) < bar
    repetition, picks = np.zeros(len(rows), np.float32), list[int]()
    while len(picks) < count and free.any():
        if model and (len(picks) + 1) % EXPLORING_TURN:
            merit = -margins - repetition
        else:
            merit = np.maximum(similarities, covered).sum(axis=1)
        pick = int(np.where(free, merit, -np.inf).argmax())
        picks.append(int(rows[pick]))
        covered = np.maximum(covered, similarities[pick])
        repetition = np.maximum(repetition, similarities[pick])
        free &= own @ own[pick] < bar
        free[pick] = False
    return picks


def _margins(model: Model, features: Floats) -> Floats:
    """How far each photo's best score is ahead of its second, in standard deviations."""
    second, best = np.partition(model.head(features[None])[0], -2, axis=1)[:, -2:].T
    return (best - second) / max(float(np.std(best - second)), 1e-9)


def _scene_radius(features: Floats, model: Model | None) -> float:
    """Unlabelled photos have no views and no classes, so this is coarser than `trust.scenes`."""
    sample = features[:: 1 + len(features) // 200]
    usual = float(np.median(1 - sample @ sample.T))
    limit = SCENE_VIEWS * model.support.likeness.view_distance if model else np.inf
    return max(min(SCENE_SHARE * usual, limit), 1e-4)
