"""Every method on the published Conv-4 weights, 5-way 5-shot, on the test classes.

python benchmarks/methods.py MINI_IMAGENET EPISODES METHOD...

Each is paired against the methods before it.
"""

import resource
import sys
from pathlib import Path

import numpy as np
from measure import CONV4, record

from handful.benchmark.episodes import draw_episodes
from handful.benchmark.scoring import score_in_batches
from handful.benchmark.statistics import mean_and_ci95
from handful.data.splits import read_split
from handful.encoders.loading import load_encoder
from handful.features import FeatureBank
from handful.methods import parse_method

data, count, encoder = Path(sys.argv[1]), int(sys.argv[2]), load_encoder(CONV4)
bank, base = (FeatureBank(read_split(data, split), encoder) for split in ("test", "train"))
episodes = draw_episodes(bank.photos, count, ways=5, shots=5, queries=15, seed=0)
earlier = {}
for method in map(parse_method, sys.argv[3:]):
    batches = score_in_batches(method, episodes, bank, base if method.needs_base else None)
    accuracy = np.concatenate([batch.accuracy(scores) for batch, scores in batches])
    figures = {"accuracy_and_ci95": mean_and_ci95(accuracy)}
    figures |= {f"over {name}": mean_and_ci95(accuracy - other) for name, other in earlier.items()}
    figures["peak_megabytes_so_far"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    record("methods", **{f"{method}, {count} episodes": figures})
    earlier[str(method)] = accuracy
