"""What --base adds on the pretrained backbone, with train/ as the base.

python benchmarks/base_gain.py DATA SHOTS DRAWS [--thorough]
"""

import sys
from pathlib import Path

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


def score(task, **options):
    answers = suite.predictions(suite.saved_model(task, **options), task.queries)
    return suite.accuracy([answer.best_guess for answer in answers], task)


for name in ["omniglot", "cub-100"]:
    tasks = [suite.draw(data, f"{name}/test", shots, seed) for seed in range(draws)]
    default = np.array([score(task) for task in tasks])
    with_base = np.array([score(task, base=Path(data) / name, thorough=thorough) for task in tasks])
    figures = {
        "draws": draws,
        "default": 100 * default.mean(),
        "with_base": 100 * with_base.mean(),
        "gain_and_ci95": mean_and_ci95(with_base - default),
    }
    record("base_gain", **{f"{name} {shots}-shot{' thorough' * thorough}": figures})
