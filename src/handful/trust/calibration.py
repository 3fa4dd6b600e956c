"""Turn held-out scores into probabilities."""

import numpy as np

from handful.heads import Floats
from handful.trust.cross_validation import FoldScores

# The model learns from more photos than its folds did, so it is right more often than they were.
# This power of their share closes the gap between confidence and accuracy from 2 shots to 10.
LEARNING_CURVE = 0.6
USUAL_TEMPERATURE = 0.4  # in spreads of the scores: the median over tasks of one shot


def probabilities(scores: Floats, temperature: float) -> Floats:
    return np.exp(_log_probabilities(scores, temperature))


def best_temperature(held_out: FoldScores) -> float:
    """The one that makes the held-out labels most likely.

    Labels are smoothed as in Platt scaling, since n right answers do not prove that none can be
    wrong. The doubt goes to each photo's likeliest other class.
    """
    from scipy.optimize import minimize_scalar  # slow to import, and predicting does without it

    scores = held_out.scores.astype(float)
    classes = np.arange(scores.shape[1])
    own = classes == held_out.labels[:, None]
    rival = classes == np.where(own, -np.inf, scores).argmax(axis=1, keepdims=True)
    doubt = 1 / (2 * held_out.weights.sum() + 2)
    targets = (own * (1 - doubt) + rival * doubt) * held_out.balanced_weights[:, None]
    spread = _spread(held_out.scores)
    best = minimize_scalar(
        lambda log: -np.vdot(targets, _log_probabilities(scores, np.exp(log))),
        bounds=np.log([spread / 1000, spread * 20]),  # from certain to indifferent
    )
    return float(np.exp(best.x))


def final_temperature(fold_temperature: float, held_out: FoldScores) -> float:
    return fold_temperature * held_out.taught_share**LEARNING_CURVE


def usual_temperature(scores: Floats) -> float:
    """For a model with no photo to hold out, from the scores of its own photos."""
    return USUAL_TEMPERATURE * _spread(scores)


def _spread(scores: Floats) -> float:
    return max(float(scores.std(axis=1).mean()), 1e-9)


def _log_probabilities(scores: Floats, temperature: float) -> Floats:
    logits = scores / temperature
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
