"""Which photos of a pile are most worth a label."""

from collections.abc import Sequence

import numpy as np

from handful.heads import Floats
from handful.model.model import Model
from handful.pile.grouping import like_groups


def worth_labelling(
    features: Floats, count: int, model: Model | None = None, labelled: Sequence[int] = ()
) -> list[int]:
    """Rows of `features`, best first. `model` is fitted on the labels so far, if they make one."""
    if model is None:
        return [int(group[0]) for group in like_groups(features, count)]
    ranked = np.sort(model.answer(features).probabilities, axis=1)
    return np.argsort(ranked[:, -1] - ranked[:, -2])[:count].tolist()
