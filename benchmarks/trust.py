"""Rejection, calibration, the estimate and the suspects, on the practical suite at 5 shots.

python benchmarks/trust.py DATA [plain] [look-alikes] [imbalance]
"""

import io
import sys

import look_alikes
import numpy as np
import suite
from measure import record
from PIL import Image
from sklearn.metrics import roc_auc_score

from handful.benchmark.statistics import mean_and_ci95
from handful.data.images import digest

data, parts = sys.argv[1], sys.argv[2:] or ["plain", "look-alikes", "imbalance"]


def answers(model, paths):
    return model.answer(suite.features(model.support.embedder, paths))


def unknown(model, paths):
    return 1 - answers(model, paths).known.mean()


def rightness(model, task):
    return np.array(model.classes)[answers(model, task.queries).guesses] == task.answers


def subset(task, keep):
    """The task with only the classes that `keep` accepts."""
    support = [pair for pair in zip(task.support, task.labels, strict=True) if keep(pair[1])]
    queries = [pair for pair in zip(task.queries, task.answers, strict=True) if keep(pair[1])]
    return suite.Draw(
        *(list(column) for pairs in (support, queries) for column in zip(*pairs, strict=True))
    )


def honesty(model, task):
    accuracy, estimate = rightness(model, task).mean(), model.assessment.balanced_accuracy
    gap = answers(model, task.queries).confidence.mean() - accuracy
    return {
        "known_called_unknown": unknown(model, task.queries),
        "confidence_less_accuracy": gap,
        "size_of_that_gap": abs(gap),
        "interval_holds": estimate.low <= accuracy <= estimate.high,
        "interval_width": estimate.high - estimate.low,
    }


def plain(name, seed):
    task, rng = suite.draw(data, name, 5, seed), np.random.default_rng(seed)
    model = suite.saved_model(task)
    others = (
        suite.draw(data, other, 5, seed).queries[::5] for other in suite.SETS if other != name
    )
    taught = set(rng.permutation(model.classes)[: len(model.classes) * 3 // 4])
    partial = suite.saved_model(subset(task, taught.__contains__))
    unseen = subset(task, lambda each: each not in taught).queries

    labels, planted = list(task.labels), rng.integers(len(task.labels))
    labels[planted] = rng.choice([each for each in model.classes if each != labels[planted]])
    suspects = suite.saved_model(task._replace(labels=labels)).assessment.suspects[:3]
    right = rightness(model, task)
    return honesty(model, task) | {
        "foreign_called_unknown": np.mean([unknown(model, paths) for paths in others]),
        "unseen_called_unknown": unknown(partial, unseen),
        "planted_in_top_three": digest(task.support[planted]) in [each.digest for each in suspects],
        "scenes_per_photo": len(set(model.support.scenes)) / len(model.photos),
        "auroc": np.nan
        if right.all()
        else roc_auc_score(right, answers(model, task.queries).confidence),
    }


def with_look_alikes(name, seed):
    """Each of a set's draws has another kind."""
    task, rng = suite.draw(data, name, 5, seed), np.random.default_rng(seed)
    kind = look_alikes.KINDS[seed % len(look_alikes.KINDS)]
    scenes = [kind(Image.open(path).convert("RGB"), rng) for path in task.support]

    def fitted(frames):
        files, labels = [], []
        for scene, label in zip(scenes, task.labels, strict=True):
            for frame in scene[:frames]:
                frame.save(file := io.BytesIO(), "JPEG", quality=92)
                files.append(file.getvalue())
                labels.append(label)
        return suite.saved_model(task._replace(support=files, labels=labels))

    model, single = fitted(None), fitted(1)
    excess = model.assessment.balanced_accuracy.value - single.assessment.balanced_accuracy.value
    return honesty(model, task) | {
        "estimate_less_that_of_one_frame": excess,
        "size_of_that_excess": abs(excess),
        f"excess_with_{kind.__name__}": excess,
        "scenes_found_per_scene": len(set(model.support.scenes)) / len(scenes),
    }


def imbalance(name, seed):
    """Every class has 3 photos, and then one has 50. Odd draws take only two classes."""
    classes = suite.shuffled_classes(data, name, seed)
    large = next(label for label, paths in classes.items() if len(paths) >= 50)
    chosen = [large, *(label for label in classes if label != large)][: 2 if seed % 2 else None]
    # A class of exactly 50 keeps 5 back for queries.
    full = min(50, len(classes[large]) - 5)
    queries = {label: classes[label][full if label == large else 3 :][-15:] for label in chosen}

    def mean_recall(count):
        sizes = {label: count if label == large else 3 for label in chosen}
        support = [path for label in chosen for path in classes[label][: sizes[label]]]
        labels = [label for label in chosen for _ in range(sizes[label])]
        model = suite.saved_model(suite.Draw(support, labels, [], []))
        return np.mean(
            [
                rightness(model, suite.Draw([], [], paths, [label] * len(paths))).mean()
                for label, paths in queries.items()
            ]
        )

    before, after = mean_recall(3), mean_recall(full)
    return {"mean_recall_at_3": before, "mean_recall_at_50": after, "change": after - before}


def report(title, measure, draws, names=suite.SETS):
    rows = {name: [measure(name, seed) for seed in range(draws)] for name in names}
    every = [each for name in names for each in rows[name]]

    def values(key, among):
        return [each[key] for each in among if np.isfinite(each.get(key, np.nan))]

    keys = dict.fromkeys(key for each in every for key in each)
    table = {
        name: {key: 100 * np.mean(found) for key in keys if (found := values(key, rows[name]))}
        for name in names
    }
    table["mean_and_ci95"] = {key: mean_and_ci95(values(key, every)) for key in keys}
    record("trust", **{title: {"draws_per_set": draws} | table})


if "plain" in parts:
    report("plain", plain, 10)
if "look-alikes" in parts:
    report("look-alikes", with_look_alikes, 4)
if "imbalance" in parts:
    report("imbalance", imbalance, 6, [name for name in suite.SETS if "omniglot" not in name])
