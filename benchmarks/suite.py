"""The practical suite: five tasks that stand for a user's own photos."""

import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import standard_recipe

import handful
from handful.data.gathering import gather
from handful.data.images import digest
from handful.data.parallel import stream
from handful.storage import cache_path

SETS = ["neu-steel", "trashnet", "blood-cells", "cub-100/test", "omniglot/test"]
WAYS, QUERIES = 20, 15


class Draw(NamedTuple):
    support: list[Path]
    labels: list[str]
    queries: list[Path]
    answers: list[str]


@cache
def classes_of(folder):
    photos = gather(folder)
    members = (sorted(photos.examples[row].photo for row in rows) for rows in photos.rows)
    return {
        name: paths for name, paths in zip(photos.classes, members, strict=True) if len(paths) >= 20
    }


def draw(data, name, shots, seed):
    """Up to 20 classes, with 15 queries each or as many as are left."""
    classes, rng = classes_of(Path(data) / name), np.random.default_rng([2027, seed])
    names = list(classes)
    if name.startswith("omniglot"):
        alphabets = [each.split("__")[0] for each in names]
        alphabet = rng.choice(sorted({each for each in alphabets if alphabets.count(each) >= WAYS}))
        names = [each for each in names if each.startswith(f"{alphabet}__")]
    task = Draw([], [], [], [])
    for label in rng.permutation(names)[:WAYS].tolist():
        paths = rng.permutation(classes[label]).tolist()
        queries = paths[shots:][-QUERIES:]
        task.support.extend(paths[:shots])
        task.labels.extend([label] * shots)
        task.queries.extend(queries)
        task.answers.extend([label] * len(queries))
    return task


def saved_model(task, **options):
    """Fit, save and load."""
    with tempfile.TemporaryDirectory() as folder:
        handful.save(handful.fit(task.support, task.labels, **options), Path(folder) / "model")
        return handful.load(Path(folder) / "model")


def remembered(embed, network, paths):
    """Draws share photos, and a photo's features depend on nothing else, so compute them once."""
    files = {path: cache_path("suite", network, digest(path)).with_suffix(".npy") for path in paths}
    if new := [path for path, file in files.items() if not file.exists()]:
        for path, features in zip(new, embed(new), strict=True):
            np.save(files[path], features)
    return np.stack([np.load(files[path]) for path in paths])


def predictions(model, paths):
    """The same as `model.predict(paths)`."""
    embedder = model.support.embedder
    features = remembered(lambda new: stream(embedder.embed, new), embedder.fingerprint, paths)
    return [model.classify(each, str(path)) for each, path in zip(features, paths, strict=True)]


def standard_answers(task):
    """The standard recipe's guesses and confidences."""
    support, queries = (
        remembered(standard_recipe.embed, "standard", paths)
        for paths in (task.support, task.queries)
    )
    classifier = standard_recipe.fit(support, task.labels)
    return classifier.predict(queries), classifier.predict_proba(queries).max(axis=1)


def accuracy(guesses, task):
    return float(np.mean(np.array(guesses) == np.array(task.answers)))
