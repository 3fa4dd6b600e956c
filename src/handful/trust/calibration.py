"""Turn held-out scores into probabilities, and held-out similarities into a threshold."""

import numpy as np

from handful.heads import Floats, Indices

FALSE_UNKNOWN_RATE = 0.04
NEVER_UNKNOWN = -1.0


def probabilities(scores: Floats, temperature: float) -> Floats:
    return np.exp(_log_probabilities(scores, temperature))


def best_temperature(scores: Floats, labels: Indices) -> float:
    """The one that makes the labels most likely, with classes weighed equally.

    Labels are smoothed as in Platt scaling: n right answers do not prove that none can be wrong.
    """
    from scipy.optimize import minimize_scalar  # slow to import, and predicting does without it

    count, ways = scores.shape
    doubt = 1 / (2 * count + 2)
    targets = np.where(np.arange(ways) == labels[:, None], 1 - doubt, doubt / (ways - 1))
    targets /= np.bincount(labels)[labels, None]
    spread = max(float(scores.std(axis=1).mean()), 1e-9)
    best = minimize_scalar(
        lambda log: -np.vdot(targets, _log_probabilities(scores.astype(float), np.exp(log))),
        bounds=np.log([spread / 1000, spread * 20]),  # from certain to indifferent
    )
    return float(np.exp(best.x))


def _log_probabilities(scores: Floats, temperature: float) -> Floats:
    logits = scores / temperature
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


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
