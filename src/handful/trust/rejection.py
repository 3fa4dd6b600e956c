"""How unlike every support photo a photo must be to be called "none of these"."""

import numpy as np

from handful.trust.cross_validation import FoldScores

UNKNOWN_RATE = 0.045
# In small classes, a fold has far less to be near than the model, so it may lose this much more.
FOLD_ALLOWANCE, SMALL_CLASS = 0.065, 5
# In yardsticks (see `scenes`), as measured over twelve kinds of task:
USUAL_REACH = 2.9  # what holds nearly all new photos of a class
LEAST_REACH = 2.1  # what holds most of them, so look-alikes that were missed cannot shut them out
USUAL_REACH_WEIGHT = 6  # in scenes
STRAY_SPREADS, STRAY_MEDIANS = 2.5, 1.5  # Tukey's fence, a little wider, for skewed distances


def rejection_threshold(held_out: FoldScores, yardstick: float, unrelated: float = 2) -> float:
    """The similarity that a new photo of a known class falls below about 4% of the time.

    `unrelated` is the distance at which the network puts unrelated photos, if that is known.
    """
    reach, scenes = min(USUAL_REACH * yardstick, unrelated), held_out.weights.sum()
    if scenes:
        trust = scenes / (scenes + USUAL_REACH_WEIGHT)
        reach = _measured_reach(held_out) ** trust * reach ** (1 - trust)
    return float(1 - max(reach, min(LEAST_REACH * yardstick, unrelated)))


def _measured_reach(held_out: FoldScores) -> float:
    distances, weights = (1 - held_out.similarity).clip(min=0), held_out.balanced_weights

    def quantile(share: float) -> float:
        return float(np.quantile(distances, share, weights=weights, method="inverted_cdf"))

    # A stray photo among the support must not set the bar for what is normal.
    lower, median, upper = map(quantile, [0.25, 0.5, 0.75])
    weights = weights * (
        distances <= max(upper + STRAY_SPREADS * (upper - lower), STRAY_MEDIANS * median)
    )
    scenes, classes = held_out.weights.sum(), len(np.unique(held_out.labels))
    lost = UNKNOWN_RATE + FOLD_ALLOWANCE * min(1, SMALL_CLASS * classes / scenes) ** 2
    return quantile(min(1, (1 - lost) * (1 + 1 / scenes)))
