"""Where in a photo its answer came from."""

import math
from collections.abc import Sequence

import numpy as np

from handful.heads import Floats

FOCUS = 4  # a power; the higher, the more a unit's credit goes to the one patch where it peaked


def evidence_map(credits: Floats, layers: Sequence[Floats]) -> Floats:
    """A square grid over the photo, whose strongest cell is 1.

    `credits` [details] is what each detail adds to the class's lead over the others. It is shared
    among the patches on which that detail's unit fired, in `layers` of [tokens, units].
    """
    ends = np.cumsum([units.shape[1] for units in layers])
    side = max(math.isqrt(len(units)) for units in layers)
    total = np.zeros((side, side), np.float32)
    for units, credit in zip(layers, np.split(credits, ends[:-1]), strict=True):
        fired = units[:, credit != 0].clip(min=0) ** FOCUS
        shared = fired @ (credit[credit != 0] / fired.sum(axis=0).clip(min=1e-12))
        own = math.isqrt(len(units))  # any tokens before the patches stand for no place
        cells = np.arange(side) * own // side
        total += shared[-(own**2) :].reshape(own, own)[np.ix_(cells, cells)] * (own / side) ** 2
    return total.clip(min=0) / max(float(total.max()), 1e-12)
