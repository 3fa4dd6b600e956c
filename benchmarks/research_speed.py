"""Pre-training and each kind of method against its baseline, side by side.

python benchmarks/research_speed.py MINI_IMAGENET [PART...]
"""

import resource
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import plain_torch
import torch
from easyfsl.methods import TIM, Finetune, LaplacianShot, PrototypicalNetworks
from measure import CONV4, fastest, record

from handful.benchmark.bank import FeatureBank
from handful.benchmark.episodes import draw_episodes
from handful.benchmark.scoring import score_in_batches
from handful.data.splits import read_split
from handful.methods import parse_method
from handful.nn.encoders.loading import load_encoder
from handful.training.loop import Trainer, launch
from handful.training.recipes import RECIPES

DATA = Path(sys.argv[1])
bank = FeatureBank(read_split(DATA, "test"), load_encoder(CONV4))
episodes = draw_episodes(bank.photos, 600, ways=5, shots=5, queries=15, seed=0)
features = torch.tensor(bank.features())


def ours(method, episodes=episodes, base=None, **options):
    result, done = np.empty((len(episodes), 75, 5), dtype=np.float32), 0
    for batch, scores, _ in score_in_batches(parse_method(method), episodes, bank, base, **options):
        result[done : done + len(batch)] = scores
        done += len(batch)
    return result


def easyfsl(classifier):
    labels, scores = torch.arange(5).repeat_interleave(5), []
    for support, queries in zip(episodes.support_rows, episodes.queries, strict=True):
        classifier.process_support_set(features[support], labels)
        scores.append(classifier(features[queries]).detach().numpy())
    return np.stack(scores)


def compare(baseline, handful, repeats):
    (slow, theirs), (fast, mine) = fastest(baseline, repeats), fastest(handful, 5)
    figures = {
        "baseline_seconds": slow,
        "seconds": fast,
        "ratio": slow / fast,
        "baseline_accuracy": 100 * episodes.accuracy(theirs).mean(),
        "accuracy": 100 * episodes.accuracy(mine).mean(),
        "agreement": np.mean(theirs.argmax(-1) == mine.argmax(-1)),
    }
    return figures, theirs.argmax(-1), mine.argmax(-1)


def pretraining():
    def rate(steps):
        list(islice(steps, 3))
        return 64 * 10 / fastest(lambda: list(islice(steps, 10)))[0]

    baseline = max(rate(plain_torch.pretraining_steps(DATA / "train", count)) for count in (0, 2))
    recipe = RECIPES["associative-alignment"]  # the baseline's batch, optimiser and augmentation
    mine = rate(Trainer(launch(), read_split(DATA, "train"), recipe).train(0))
    return {
        "baseline_images_per_second": baseline,
        "images_per_second": mine,
        "ratio": mine / baseline,
    }


def alignment():
    published = 150 * plain_torch.seconds_per_alignment_iteration()
    base = FeatureBank(read_split(DATA, "train"), bank.encoder)
    batches = score_in_batches(parse_method("centroid-alignment"), episodes[:10], bank, base)
    seconds = sum(batch.seconds for batch in batches) / 10
    return {"baseline_seconds": published, "seconds": seconds, "ratio": published / seconds}


def head():
    return against_easyfsl(Finetune(fine_tuning_steps=200, fine_tuning_lr=1e-4), "cosmax:scale=1")


def tat():
    ours("tat")  # fills the cache
    figures, dense, span = compare(
        lambda: ours("tat:dense=true", memory=0), lambda: ours("tat"), repeats=1
    )
    departs = dense != ours("prototypes").argmax(-1)
    return figures | {"agreement_where_dense_departs": np.mean((dense == span)[departs])}


def against_easyfsl(classifier, method, repeats=1):
    return compare(lambda: easyfsl(classifier), lambda: ours(method), repeats)[0]


def prototypes():
    return against_easyfsl(PrototypicalNetworks(), "prototypes", repeats=5)


def tim():
    """With easyfsl's default settings."""
    return against_easyfsl(TIM(), "tim:learning-rate=1e-4,scale=10,fidelity=1")


def laplacian_shot():
    """easyfsl counts a query among its own three neighbours."""
    return against_easyfsl(LaplacianShot(), "laplacian-shot:neighbours=2,smoothing=0.7,scale=1")


for part in [prototypes, head, tim, laplacian_shot, alignment, pretraining, tat]:
    if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
        figures = part()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        record("research_speed", **{part.__name__: figures | {"peak_megabytes_so_far": peak}})
