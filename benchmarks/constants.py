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
from handful.heads import unit
from handful.methods import discriminant
from handful.model.assembly import as_task
from handful.nn.encoders.transformers import SUMMARY_WEIGHTS
from handful.task import Base
from handful.trust.hashing import as_signs, changed_bits, perceptual_hash

data, SEEDS = sys.argv[1], range(100, 104)


def episode(name, shots, seed, uneven=False):
    """With `uneven`, every other class has 2 photos."""
    task = suite.draw(data, name, shots, seed)
    kept = [
        row
        for row in range(len(task.labels))
        if not (uneven and row // shots % 2 and row % shots > 1)
    ]
    model = suite.saved_model(
        task._replace(
            support=[task.support[row] for row in kept], labels=[task.labels[row] for row in kept]
        )
    )
    answers = [model.classes.index(each) for each in task.answers]
    return (
        as_task(model.support),
        suite.features(model.support.embedder, task.queries),
        answers,
        model,
    )


def accuracies(episodes, change=lambda features: features):
    found = []
    for support, queries, answers, _ in episodes:
        head = discriminant.Discriminant().train(
            replace(support, features=change(support.features))
        )
        found.append(np.mean(head(change(queries)[None])[0].argmax(axis=1) == answers))
    return np.array(found)


def against_other_values(name, values, episodes):
    usual, changes = accuracies(episodes), {}
    for value in values:
        with patch.object(discriminant, name, value):
            changes[value] = mean_and_ci95(accuracies(episodes) - usual)
    record(
        "constants", **{name: {"value": getattr(discriminant, name), "points_gained_with": changes}}
    )


def reweighted(weights):
    scales = np.float32([1, *np.divide(weights, SUMMARY_WEIGHTS)])
    return lambda features: unit(features * scales.repeat(features.shape[-1] // len(scales)))


@cache
def base_of(name, embedder):
    photos = gather(Path(data) / name / "train").at_most(10)
    photos = photos.without_classes(photos.classes[50:])
    return Base(features_of(photos.examples, embedder)[0], photos.labels)


def copy_of(path):
    image = Image.open(path).convert("RGB")
    image.resize((image.width * 2 // 3, image.height * 2 // 3)).save(
        file := io.BytesIO(), "JPEG", quality=60
    )
    return file.getvalue()


even = [episode(name, 5, seed) for name in suite.SETS for seed in SEEDS]
against_other_values("VIEW_WEIGHT", [0, 1, 3], even)
against_other_values("LENGTH_PENALTY", [0, 0.5], even)
uneven = [episode(name, 5, seed, uneven=True) for name in suite.SETS for seed in SEEDS]
against_other_values("NOISE_CREDIT", [0, 1], uneven)
changes = {
    str(weights): mean_and_ci95(accuracies(even, reweighted(weights)) - accuracies(even))
    for weights in [(0, 0, 0), (1, 1, 1), (0, 0.7, 1.4), (0.7, 0, 1.4), (0.7, 0.7, 0)]
}
record("constants", SUMMARY_WEIGHTS={"value": SUMMARY_WEIGHTS, "points_gained_with": changes})

embedder, with_base = even[0][-1].support.embedder, []
for name in "omniglot", "cub-100":
    for seed in SEEDS:
        support, *rest = episode(f"{name}/val", 1, seed)
        with_base.append((replace(support, base=base_of(name, embedder)), *rest))
against_other_values("BASE_WEIGHT", [0, 10, 250], with_base)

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
