"""Which photos of a pile are most worth a label."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from handful.heads import Floats, Indices, Mask, nearest_similarity
from handful.model.model import Model
from handful.pile.grouping import main_directions
from handful.trust.scenes import IDENTICAL

MAX_CANDIDATES = 2_000  # of each kind, so that the work grows no faster than the pile
EXPLORING_TURN = 4  # every so many picks go where labels are scarcest, to find rare classes
SCENE_SHARE = 0.25  # of the usual distance between two photos of the pile


def worth_labelling(
    features: Floats,
    count: int,
    scored: tuple[Model, Floats] | None = None,
    labelled: Sequence[int] = (),
    view_distance: float = np.inf,
) -> list[int]:
    """Rows of `features`, best first: none `labelled`, and none of a scene that has been taken.

    An exploring pick is the photo that brings the pile closest to some labelled photo, which is
    a typical one of a large unlabelled group. Any other is the one that is hardest to place,
    unless it is like an earlier pick; `scored` is a model with its scores for the photos. Without
    one, all explore, and `view_distance`, from a photo to a view of it, is the most that a scene
    spans.
    """
    done = np.array(labelled, np.intp)
    rest = np.setdiff1d(np.arange(len(features)), done)
    if len(rest) < 2:
        return rest.tolist()
    rows = rest[:: 1 + len(rest) // max(MAX_CANDIDATES, 2 * count)]
    model, scores = scored or (None, np.zeros((len(features), 2), np.float32))
    margins = _margins(scores)
    if model:
        rows = np.union1d(rows, rest[np.argsort(margins[rest])[:MAX_CANDIDATES]])
    both = np.concatenate([rows, done])
    points = main_directions(features[both])
    candidates, taken = points[: len(rows)], points[len(rows) :]
    similarities, margins = candidates @ candidates.T, margins[rows]

    shows_scene_of = _scene_test(features[both], scores[both].argmax(axis=1), model, view_distance)
    covered, free = np.full(len(rows), -1, np.float32), np.ones(len(rows), bool)
    if len(done):
        covered = nearest_similarity(candidates, taken)
        free = ~shows_scene_of(slice(len(rows), None))[: len(rows)]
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
        free &= ~shows_scene_of(slice(pick, pick + 1))[: len(rows)]
        free[pick] = False
    return picks


def _margins(scores: Floats) -> Floats:
    """How far each photo's best score is ahead of its second, in standard deviations."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return (best - second) / max(float(np.std(best - second)), 1e-9)


def _scene_test(
    features: Floats, guesses: Indices, model: Model | None, view_distance: float
) -> Callable[[slice], Mask]:
    """A function from some of the photos to all that show a scene of theirs."""
    if model:
        likeness = model.support.likeness
        placed = likeness.place(features, [""] * len(features), guesses)
        placed = replace(placed, labels=0 * guesses)  # frames of one scene may get two guesses
        return lambda some: likeness.twins(placed, placed[some]) >= 0
    sample = features[:: 1 + len(features) // 200]
    radius = min(SCENE_SHARE * float(np.median(1 - sample @ sample.T)), view_distance)
    return lambda some: 1 - nearest_similarity(features, features[some]) < max(radius, IDENTICAL)
