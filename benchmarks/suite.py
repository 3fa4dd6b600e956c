"""The practical suite: twelve tasks that stand for a user's own photos."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import standard_recipe

import handful
from handful import cache
from handful.data.gathering import gather
from handful.data.images import digest
from handful.data.labelled import Example
from handful.embedding.store import features_of

SETS = [
    "neu-steel",
    "trashnet",
    "blood-cells",
    "eurosat",
    "dtd",
    "coffee-leaf",
    "elpv",
    "hand-digits",
    "plankton",
    "pacs-sketch",
    "cub-100/test",
    "omniglot/test",
]
WAYS, QUERIES = 20, 15


class Draw(NamedTuple):
    support: list[Path]
    labels: list[str]
    queries: list[Path]
    answers: list[str]


@lru_cache
def classes_of(folder):
    photos = gather(folder)
    members = (sorted(photos.examples[row].photo for row in rows) for rows in photos.rows)
    return {
        name: paths for name, paths in zip(photos.classes, members, strict=True) if len(paths) >= 20
    }


def shuffled_classes(data, name, seed):
    """Up to 20 classes in a random order, each with its photos in a random order."""
    classes, rng = classes_of(Path(data) / name), np.random.default_rng([2027, seed])
    names = list(classes)
    if name.startswith("omniglot"):
        alphabets = [each.split("__")[0] for each in names]
        alphabet = rng.choice(sorted({each for each in alphabets if alphabets.count(each) >= WAYS}))
        names = [each for each in names if each.startswith(f"{alphabet}__")]
    chosen = rng.permutation(names)[:WAYS].tolist()
    return {label: rng.permutation(classes[label]).tolist() for label in chosen}


def draw(data, name, shots, seed):
    """15 queries for each class, or as many as are left."""
    task = Draw([], [], [], [])
    for label, paths in shuffled_classes(data, name, seed).items():
        queries = paths[shots:][-QUERIES:]
        task.support.extend(paths[:shots])
        task.labels.extend([label] * shots)
        task.queries.extend(queries)
        task.answers.extend([label] * len(queries))
    return task


def saved_model(task, **options):
    """Fit, save and load."""
    with tempfile.TemporaryDirectory() as folder:
        handful.fit(task.support, task.labels, **options).save(Path(folder) / "model")
        return handful.load(Path(folder) / "model")


def features(embedder, paths):
    """Draws share photos, so their features come through the cache."""
    return features_of([Example(path, "", digest(path)) for path in paths], embedder)[0]


def predictions(model, paths):
    """The same as `model.predict(paths)`."""
    pairs = zip(features(model.support.embedder, paths), paths, strict=True)
    return [model.classify(each, str(path)) for each, path in pairs]


def accuracy(guesses, task):
    return float(np.mean(np.array(guesses) == np.array(task.answers)))


def standard_features(paths, network="dinov2"):
    entries = {path: cache.entry("features", network, digest(path)) for path in paths}
    if new := [path for path, entry in entries.items() if cache.read(entry) is None]:
        for path, row in zip(new, standard_recipe.embed(new, network), strict=True):
            cache.write(entries[path], row.tobytes())
    return np.stack([np.frombuffer(cache.read(entries[path]), np.float32) for path in paths])


def standard_guesses(task, network="dinov2"):
    classifier = standard_recipe.fit(standard_features(task.support, network), task.labels)
    return classifier.predict(standard_features(task.queries, network))


def pile(data, name, seed, rare=False):
    """{photo: class}, shuffled. Class sizes fall geometrically from all of a class to a fifth.

    With `rare`, the last class is 3% of the pile. Its name is returned too.
    """
    classes = shuffled_classes(data, name, seed)
    shares = np.geomspace(1, 0.2, len(classes))
    sizes = [
        round(share * len(paths)) for share, paths in zip(shares, classes.values(), strict=True)
    ]
    if rare:
        sizes[-1] = round(sum(sizes[:-1]) * 3 / 97)
    pairs = [
        (path, label)
        for (label, paths), size in zip(classes.items(), sizes, strict=True)
        for path in paths[:size]
    ]
    order = np.random.default_rng(seed).permutation(len(pairs))
    return dict(pairs[row] for row in order), list(classes)[-1]
