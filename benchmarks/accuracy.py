"""Accuracy on the practical suite, through saved models, with every contender on the same draws.

python benchmarks/accuracy.py DATA default|thorough|siglip2 SHOTS...
"""

import sys
from functools import partial

import numpy as np
import suite
from measure import record

from handful.benchmark.statistics import mean_and_ci95
from handful.methods.details import Details

DRAWS = 5


class WholePicture(Details):
    """What `discriminant` gives, from the features that the cache already holds."""

    viewed_per_class = None


def ours(task, **options):
    model = suite.saved_model(task, **options)
    return [each.best_guess for each in suite.predictions(model, task.queries)]


def lettered(task):
    names = dict(zip("abcdefghijklmnopqrst", dict.fromkeys(task.labels), strict=False))
    letters = {name: letter for letter, name in names.items()}
    guesses = ours(task._replace(labels=[letters[each] for each in task.labels]), thorough=True)
    return [names[each] for each in guesses]


CONTENDERS = {
    "default": {
        "default": ours,
        "standard": suite.standard_guesses,
        "discriminant": partial(ours, method=WholePicture(detail_weight=0, shrinkage=0.2)),
    },
    "thorough": {
        "thorough": partial(ours, thorough=True),
        "standard": suite.standard_guesses,
        "no_names": partial(ours, thorough=True, method="details:name-weight=0"),
        "lettered": lettered,
    },
    "siglip2": {
        "thorough": partial(ours, thorough=True),
        "siglip2": partial(suite.standard_guesses, network="siglip2"),
    },
}


def summary(table):
    """Each contender's accuracy, and the first one's paired gain on it."""
    first = np.ravel(next(iter(table.values())))
    return {
        name: {
            "accuracy": 100 * np.mean(found),
            "gain_and_ci95": mean_and_ci95(first - np.ravel(found)),
            "percent_fewer_errors": 100 - 100 * (1 - first.mean()) / max(1 - np.mean(found), 1e-9),
        }
        for name, found in table.items()
    }


data, kind, *all_shots = sys.argv[1:]
for shots in map(int, all_shots):
    table, by_set = {name: [] for name in CONTENDERS[kind]}, {}
    for name in suite.SETS:
        tasks = [suite.draw(data, name, shots, seed) for seed in range(DRAWS)]
        for contender, guess in CONTENDERS[kind].items():
            table[contender].append([suite.accuracy(guess(task), task) for task in tasks])
        by_set[name] = {contender: 100 * np.mean(rows[-1]) for contender, rows in table.items()}
        print(shots, name, {key: round(float(each), 1) for key, each in by_set[name].items()})
    record("accuracy", **{f"{kind}, {shots}-shot": by_set | {"mean": summary(table)}})
