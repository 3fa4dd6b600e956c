"""Whether the evidence is where the answer came from, at 5 shots, through saved models.

python benchmarks/evidence.py DATA [marks] [covering] [--thorough]
"""

import sys

import numpy as np
import suite
from measure import record
from PIL import Image, ImageDraw

from handful.benchmark.statistics import mean_and_ci95

data, thorough = sys.argv[1], "--thorough" in sys.argv
parts = [each for each in sys.argv[2:] if each != "--thorough"] or ["marks", "covering"]
DRAWS, MARK_AREA, NEW_PHOTOS = 2, 0.02, 10
COLOURS = ["red", "blue", "yellow", "lime", "black", "white", "magenta", "saddlebrown"]


def marked(path, mark, rng):
    """The photo with the mark somewhere on it, and the mark's box as shares of the photo."""
    (sides, colour), photo = mark, Image.open(path).convert("RGB")
    photo = photo.resize((320, 320 * photo.height // photo.width))
    radius = np.sqrt(MARK_AREA * np.prod(photo.size) / (sides / 2 * np.sin(2 * np.pi / sides)))
    centre = rng.uniform(radius, np.array(photo.size) - radius)
    ImageDraw.Draw(photo).regular_polygon((*centre, radius), sides, rng.uniform(0, 360), colour)
    return photo, (centre - radius) / photo.size, (centre + radius) / photo.size


def marks(name, seed):
    """Two or three classes, each with a shape in a colour, on photos of any of a set's classes."""
    rng = np.random.default_rng([seed, suite.SETS.index(name)])
    photos = iter(rng.permutation(suite.draw(data, name, 5, seed).queries))
    shapes, colours = rng.permutation([3, 4, 20])[: 2 + seed % 2], rng.permutation(COLOURS)
    kinds = [(int(shape), str(colour)) for shape, colour in zip(shapes, colours, strict=False)]
    support = [marked(next(photos), kind, rng)[0] for kind in kinds for _ in range(5)]
    labels = [f"class {kinds.index(kind)}" for kind in kinds for _ in range(5)]
    model = suite.saved_model(suite.Draw(support, labels, [], []), thorough=thorough)
    hits, right = [], []
    for index in np.arange(NEW_PHOTOS) % len(kinds):
        photo, start, end = marked(next(photos), kinds[index], rng)
        (answer,) = model.predict(photo, evidence=True)
        grid = np.array(answer.evidence)
        peak = (np.flip(np.unravel_index(grid.argmax(), grid.shape)) + 0.5) / len(grid)
        hits.append(np.all((start <= peak) & (peak <= end)))
        right.append(answer.best_guess == f"class {index}")
    return {"peak_on_the_mark": np.mean(hits), "accuracy": np.mean(right)}


def covered(photo, cells, side):
    """With those cells of the grid in the photo's mean colour."""
    mask = Image.fromarray(np.isin(np.arange(side**2), cells).reshape(side, side))
    mean = Image.new("RGB", photo.size, photo.resize((1, 1), Image.BOX).getpixel((0, 0)))
    return Image.composite(mean, photo, mask.resize(photo.size, Image.NEAREST))


def covering(name, seed):
    """A score is the class's log-probability less the mean over classes."""
    task, rng = suite.draw(data, name, 5, seed), np.random.default_rng(seed)
    model, drops = suite.saved_model(task, thorough=thorough), []

    def score(photo, guess):
        scores = model.head(model.support.embedder.embed_photo(photo)[None, None])[0, 0]
        return (scores[model.classes.index(guess)] - scores.mean()) / model.temperature

    for path in rng.permutation(task.queries)[:NEW_PHOTOS]:
        photo = Image.open(path).convert("RGB")
        (answer,) = model.predict(photo, evidence=True)
        grid, guess = np.array(answer.evidence), answer.best_guess
        tenth, side = round(grid.size / 10), len(grid)
        strongest = np.argsort(-grid, axis=None)[:tenth]
        moved = np.roll(
            np.arange(grid.size).reshape(side, side), rng.integers(side, size=2), (0, 1)
        )
        choices = strongest, rng.permutation(grid.size)[:tenth], moved.ravel()[strongest]
        drops.append([score(photo, guess) - score(covered(photo, c, side), guess) for c in choices])
    kinds = "strongest", "random_cells", "same_shape_elsewhere"
    return dict(zip(kinds, np.mean(drops, axis=0), strict=True))


for part in parts:
    measure = {"marks": marks, "covering": covering}[part]
    rows = {name: [measure(name, seed) for seed in range(DRAWS)] for name in suite.SETS}
    keys, every = rows[suite.SETS[0]][0], [each for found in rows.values() for each in found]
    figures = {
        name: {key: np.mean([each[key] for each in found]) for key in keys}
        for name, found in rows.items()
    }
    means = {key: np.divide(mean_and_ci95([each[key] for each in every]), 100) for key in keys}
    figures["mean_and_ci95"] = {key: each.tolist() for key, each in means.items()}
    record("evidence", **{part + " thorough" * thorough: figures})
