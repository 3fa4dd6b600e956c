"""Rejection, calibration, the estimate and the suspects, on the practical suite at 5 shots.

python benchmarks/trust.py DATA [DRAWS]
"""

import sys

import numpy as np
import suite
from measure import record
from sklearn.metrics import roc_auc_score

from handful.data.images import digest

data, draws = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10


def unknown(model, paths):
    return np.mean([answer.status == "unknown" for answer in suite.predictions(model, paths)])


def subset(task, keep):
    """The task with only the classes that `keep` accepts."""
    support = [pair for pair in zip(task.support, task.labels, strict=True) if keep(pair[1])]
    queries = [pair for pair in zip(task.queries, task.answers, strict=True) if keep(pair[1])]
    return suite.Draw(
        *(list(column) for pairs in (support, queries) for column in zip(*pairs, strict=True))
    )


def measure(name, seed):
    task, rng = suite.draw(data, name, 5, seed), np.random.default_rng(seed)
    model = suite.saved_model(task)
    answers = suite.predictions(model, task.queries)
    right = np.array([each.best_guess for each in answers]) == task.answers
    confidence = np.array([each.confidence for each in answers])
    guesses, standard_confidence = suite.standard_answers(task)
    estimate = model.assessment.balanced_accuracy

    others = (suite.draw(data, other, 5, seed).queries for other in suite.SETS if other != name)
    taught = set(rng.permutation(model.classes)[: len(model.classes) * 3 // 4])
    partial = suite.saved_model(subset(task, taught.__contains__))

    labels, planted = list(task.labels), rng.integers(len(task.labels))
    labels[planted] = rng.choice([each for each in model.classes if each != labels[planted]])
    suspects = suite.saved_model(task._replace(labels=labels)).assessment.suspects[:3]
    figures = {
        "known_called_unknown": unknown(model, task.queries),
        "foreign_called_unknown": np.mean([unknown(model, paths) for paths in others]),
        "unseen_called_unknown": unknown(
            partial, subset(task, lambda each: each not in taught).queries
        ),
        "confidence_gap": abs(confidence.mean() - right.mean()),
        "interval_holds": estimate.low <= right.mean() <= estimate.high,
        "interval_width": estimate.high - estimate.low,
        "planted_in_top_three": digest(task.support[planted]) in [each.digest for each in suspects],
    }
    return figures, (right, confidence, guesses == task.answers, standard_confidence)


table = {}
for name in suite.SETS:
    figures, ranked = zip(*(measure(name, seed) for seed in range(draws)), strict=True)
    right, confidence, standard_right, standard_confidence = np.concatenate(ranked, axis=1)
    table[name] = {key: 100 * np.mean([each[key] for each in figures]) for key in figures[0]} | {
        "auroc": 100 * roc_auc_score(right, confidence),
        "standard_auroc": 100 * roc_auc_score(standard_right, standard_confidence),
    }
table["mean"] = {key: np.mean([row[key] for row in table.values()]) for key in table[name]}
record("trust", draws_per_set=draws, **table)
