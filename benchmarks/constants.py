"""What each constant that decides answers is worth, on draws that no other script reports.

python benchmarks/constants.py DATA
"""

import io
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import suite
from measure import record
from PIL import Image

from handful.benchmark.statistics import mean_and_ci95
from handful.data.gathering import gather
from handful.embedding.store import features_of
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.methods import details, discriminant
from handful.methods.details import Details
from handful.model.assembly import as_task
from handful.model.backbones import empty_support
from handful.nn.encoders.transformers import SUMMARY_WEIGHTS
from handful.task import Base
from handful.trust.hashing import as_signs, changed_bits, perceptual_hash

data, SEEDS = sys.argv[1], range(100, 104)
EMPTY = empty_support(DEFAULT_BACKBONE, Details())


def episode(name, shots, seed, uneven=False):
    """With `uneven`, every other class has 2 photos."""
    task = suite.draw(data, name, shots, seed)
    rows = range(len(task.labels))
    kept = [row for row in rows if not (uneven and row // shots % 2 and row % shots > 1)]
    photos = gather([task.support[row] for row in kept], [task.labels[row] for row in kept])
    support = EMPTY.revised([], photos.examples, Details())
    answers = [support.classes.index(each) for each in task.answers]
    return as_task(support), suite.features(EMPTY.embedder, task.queries), answers


def accuracies(episodes, change=lambda features: features, **settings):
    found = []
    for support, queries, answers in episodes:
        head = Details(**settings).train(replace(support, features=change(support.features)))
        found.append(np.mean(head(change(queries)[None])[0].argmax(axis=1) == answers))
    return np.array(found)


def compare(name, value, others, episodes):
    """`others` has the accuracies with each other value. A set's draws follow each other."""
    usual = accuracies(episodes)
    table = np.reshape([usual, *others.values()], (1 + len(others), -1, len(SEEDS))).mean(axis=2)
    chosen = (table.sum(axis=1, keepdims=True) - table).argmax(axis=0)
    figures = {
        "value": value,
        "points_gained_with": {
            str(key): mean_and_ci95(each - usual) for key, each in others.items()
        },
        "with_each_set_left_out_of_the_choice": 100 * (chosen.choose(table) - table[0]).mean(),
    }
    record("constants", **{name: figures})


def against_other_values(module, name, values, episodes):
    others = {}
    for value in values:
        with patch.object(module, name, value):
            others[value] = accuracies(episodes)
    compare(name, getattr(module, name), others, episodes)


def against_other_settings(name, values, episodes):
    others = {value: accuracies(episodes, **{name: value}) for value in values}
    compare(name, getattr(Details(), name), others, episodes)


def reweighted(weights):
    width = EMPTY.embedder.summary.stop // (1 + len(weights))
    scales = np.float32([1, *np.divide(weights, SUMMARY_WEIGHTS)]).repeat(width)
    scales = np.pad(scales, (0, EMPTY.embedder.details), constant_values=1)
    return lambda features: features * scales


@cache
def base_of(name):
    photos = gather(Path(data) / name / "train").at_most(10)
    photos = photos.without_classes(photos.classes[50:])
    return Base(features_of(photos.examples, EMPTY.embedder)[0], photos.labels)


def copy_of(path):
    image = Image.open(path).convert("RGB")
    image.resize((image.width * 2 // 3, image.height * 2 // 3)).save(
        file := io.BytesIO(), "JPEG", quality=60
    )
    return file.getvalue()


even = [episode(name, 5, seed) for name in suite.SETS for seed in SEEDS]
against_other_settings("detail_weight", [0, 0.45, 1.8], even)
against_other_settings("shrinkage", [0.01, 0.2], even)
against_other_values(details, "KEPT_DETAILS", [100, 2000], even)
against_other_values(details, "SELECTIVITY", [0, 1.5], even)
against_other_values(details, "VARIANCE_FLOOR", [0.03, 1], even)
against_other_values(discriminant, "VIEW_WEIGHT", [0, 1, 3], even)
against_other_values(discriminant, "LENGTH_PENALTY", [0, 0.5], even)
others = {each: accuracies(even, reweighted(each)) for each in [(0, 0, 0), (1, 1, 1)]}
compare("SUMMARY_WEIGHTS", SUMMARY_WEIGHTS, others, even)
one_shot = [episode(name, 1, seed) for name in suite.SETS for seed in SEEDS]
against_other_values(details, "HALF_TRUST", [0, 5], one_shot)
uneven = [episode(name, 5, seed, uneven=True) for name in suite.SETS for seed in SEEDS]
against_other_values(discriminant, "NOISE_CREDIT", [0, 1], uneven)

with_base = []
for name in "omniglot", "cub-100":
    for seed in SEEDS:
        support, *rest = episode(f"{name}/val", 1, seed)
        with_base.append((replace(support, base=base_of(name)), *rest))
against_other_values(discriminant, "BASE_WEIGHT", [0, 10, 250], with_base)

copies, strangers = [], []
for name in suite.SETS:
    paths = suite.draw(data, name, 5, SEEDS[0]).support
    signs, again = (
        as_signs([perceptual_hash(each) for each in photos])
        for photos in (paths, map(copy_of, paths))
    )
    copies.extend(changed_bits(signs, again).diagonal())
    strangers.extend(changed_bits(signs, signs)[np.triu_indices(len(paths), 1)])
record(
    "constants",
    COPY_BITS={
        bits: {
            "copies_found": np.mean(np.array(copies) <= bits),
            "strangers_taken": np.mean(np.array(strangers) <= bits),
        }
        for bits in (6, 13, 26, 52, 78)
    },
)
