"""Turn held-out scores into probabilities, and held-out similarities into a threshold."""

import numpy as np

from handful.heads import Floats, Indices, softmax

FALSE_UNKNOWN_RATE = 0.04
NEVER_UNKNOWN = -1.0


def sharpness(scores: Floats, labels: Indices) -> float:
    """The factor on the scores that makes the labels most likely, with classes weighed equally.

    Labels are smoothed as in Platt scaling: n right answers do not prove that none can be wrong.
    """
    count, ways = scores.shape
    weights = 1 / np.bincount(labels)[labels]
    doubt = 1 / (2 * count + 2)
    scores = scores - scores.mean(axis=1, keepdims=True)
    wanted = (1 - doubt * ways / (ways - 1)) * scores[np.arange(count), labels]
    spread = max(float(scores.std()), 1e-9)
    low, high = np.log(0.05 / spread), np.log(1000 / spread)
    for _ in range(20):  # the loss is convex in the factor, so bisect on the sign of its slope
        middle = (low + high) / 2
        expected = np.vecdot(softmax(np.float32(np.exp(middle)) * scores), scores)
        low, high = (low, middle) if weights @ (expected - wanted) > 0 else (middle, high)
    return float(np.exp(low))


def rejection_threshold(similarities: Floats) -> float:
    """The similarity that a new photo of a known class falls below 4% of the time."""
    if not len(similarities):
        return NEVER_UNKNOWN
    distances = (1 - similarities).clip(min=0)
    # A stray photo among the support must not set the bar for what is normal.
    lower, median, upper = np.quantile(distances, [0.25, 0.5, 0.75])
    distances = distances[distances <= max(upper + 2.5 * (upper - lower), 1.5 * median)]
    distance = np.quantile(distances, 1 - FALSE_UNKNOWN_RATE, method="weibull")
    # With under 24 photos that quantile lies past the farthest of them, so reach further out.
    shortfall = max(1, 1 / FALSE_UNKNOWN_RATE / (len(distances) + 1))
    return float(1 - distance * shortfall**0.27)
