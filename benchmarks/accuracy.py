"""Accuracy on the practical suite against the standard recipe, on the same draws.

python benchmarks/accuracy.py DATA SHOTS DRAWS [--thorough]
"""

import sys

import numpy as np
import suite
from measure import record

from handful.benchmark.statistics import mean_and_ci95

data, shots, draws, thorough = (
    sys.argv[1],
    int(sys.argv[2]),
    int(sys.argv[3]),
    "--thorough" in sys.argv,
)
figures, runs = {"draws": draws}, []
for name in suite.FIVE_SETS if thorough else suite.SETS:
    rows = []
    for seed in range(draws):
        task = suite.draw(data, name, shots, seed)
        model = suite.saved_model(task, thorough=thorough)
        ours = suite.accuracy(
            [each.best_guess for each in suite.predictions(model, task.queries)], task
        )
        rows.append((suite.accuracy(suite.standard_answers(task)[0], task), ours, model.tuned))
        print(name, seed, rows[-1], file=sys.stderr)
    standard, ours, tuned = np.transpose(rows)
    runs.append((standard, ours))
    figures[name] = {
        "standard": 100 * standard.mean(),
        "handful": 100 * ours.mean(),
        "gain_and_ci95": mean_and_ci95(ours - standard),
    }
    if thorough:
        figures[name] |= {"tunings_kept": int(tuned.sum())}
standard, ours = np.mean(runs, axis=0)
figures["mean"] = {
    "standard": 100 * standard.mean(),
    "handful": 100 * ours.mean(),
    "gain_and_ci95": mean_and_ci95(ours - standard),
    "percent_fewer_errors": 100 * (1 - (1 - ours.mean()) / (1 - standard.mean())),
}
record("accuracy", **{f"{shots}-shot{' thorough' if thorough else ''}": figures})
