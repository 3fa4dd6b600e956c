"""Whole processes against the standard recipe, each with an empty feature cache.

python benchmarks/user_speed.py DATA [ratios] [thorough] [scale] [classes] [piles] [scenes]
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import CONV4, HERE, copy_classes, process, record, some
from PIL import Image

data = Path(sys.argv[1])
parts = sys.argv[2:] or ["ratios", "thorough", "scale", "classes", "piles", "scenes"]
scratch = tempfile.TemporaryDirectory()
work = Path(scratch.name)
model, pickled = work / "model.handful", work / "model.pickle"


def handful(*arguments, cached=False):
    if not cached:
        for kind in "features", "photos":
            shutil.rmtree(work / "cache" / kind, ignore_errors=True)
    return process(sys.executable, "-m", "handful", *arguments, HANDFUL_CACHE=str(work / "cache"))


def standard(*arguments, network="dinov2"):
    return process(sys.executable, HERE / "standard_recipe.py", network, *arguments)


def folder(name, paths):
    return copy_classes(paths, work / name)


def twelve_megapixels(paths):
    """Enlarged, with a sensor's grain so that they take as long to decode as real ones."""
    (work / "large").mkdir()
    grain = np.random.default_rng(0).integers(12, size=(3000, 4000, 1), dtype=np.uint8)
    for path in paths:
        pixels = np.asarray(Image.open(path).resize((4000, 3000))).clip(max=243) + grain
        Image.fromarray(pixels).save(work / "large" / path.name, quality=90)
    return work / "large"


def compare(name, theirs, *ours):
    seconds, megabytes = sum(each.seconds for each in ours), max(each.megabytes for each in ours)
    figures = {
        "standard_seconds": theirs.seconds,
        "seconds": seconds,
        "ratio": theirs.seconds / seconds,
    }
    memory = {"standard_megabytes": theirs.megabytes, "megabytes": megabytes}
    record("user_speed", **{name: figures | memory})


support = folder("support", some(data, "trashnet/*", 6, 0, 5))
record("user_speed", first_fit_with_conversion=handful("fit", support, "-o", model)._asdict())
if "ratios" in parts:
    photos = some(data, "trashnet/*", 6, 5, 89)[:500]
    queries, one = folder("queries", photos), folder("one", photos[:1])
    large = twelve_megapixels(photos[::5])
    compare(
        "fit_30_predict_500",
        standard("fit", support, pickled, queries),
        handful("fit", support, "-o", model),
        handful("predict", model, queries),
    )
    for name, inputs, repeats in [
        ("predict_500", queries, 1),
        ("predict_100_large", large, 1),
        ("first_prediction", one, 3),
    ]:
        theirs = min(standard("predict", pickled, inputs) for _ in range(repeats))
        compare(name, theirs, min(handful("predict", model, inputs) for _ in range(repeats)))
if "thorough" in parts:
    fifty = folder("fifty", some(data, "omniglot/test/*", 10, 0, 5))
    thorough = work / "thorough.handful"
    for name in "first_thorough_fit_50", "thorough_fit_50":
        record(
            "user_speed", **{name: handful("fit", fifty, "-o", thorough, "--thorough")._asdict()}
        )
    standard("fit", folder("two", some(data, "trashnet/*", 2, 0, 1)), pickled, network="siglip2")
    queries = folder("some", some(data, "trashnet/*", 6, 5, 30))
    theirs = standard("predict", pickled, queries, network="siglip2")
    compare("thorough_predict_150", theirs, handful("predict", thorough, queries))
if "scale" in parts:
    many = folder("many", some(data, "mini-imagenet/train/*", 10, 0, 300))
    compare("fit_3000", standard("fit", many, pickled), handful("fit", many, "-o", work / "3000"))
if "classes" in parts:
    pairs = folder("pairs", some(data, "omniglot/*/*", 1000, 0, 2))
    fitted, queries = work / "1000", folder("thirds", some(data, "omniglot/*/*", 500, 2, 3))
    record("user_speed", fit_1000_classes_of_2=handful("fit", pairs, "-o", fitted)._asdict())
    record("user_speed", predict_500_of_1000_classes=handful("predict", fitted, queries)._asdict())
if "piles" in parts:
    # Conv-4 takes so little time that any other cost which outgrows the photos would show.
    small = work / "conv4.handful"
    handful("fit", support, "-o", small, "--backbone", CONV4)
    for name, count, fitted, options in [
        ("pile_2000", 2_000, model, []),
        ("conv4_pile_2000", 2_000, small, ["--backbone", CONV4]),
        ("conv4_pile_20000", 20_000, small, ["--backbone", CONV4]),
    ]:
        pile = folder(name, some(data, "mini-imagenet/train/*", 40, 0, count // 40))
        costs = {
            "sort": handful("sort", fitted, pile, "-o", work / f"{name} sorted"),
            "sort_again": handful("sort", fitted, pile, "-o", work / f"{name} again", cached=True),
            "suggest": handful("suggest", pile, *options),
            "suggest_again": handful("suggest", pile, *options, cached=True),
        }
        if fitted == model:
            costs["predict"] = handful("predict", fitted, pile)
        record("user_speed", **{name: {key: each._asdict() for key, each in costs.items()}})
if "scenes" in parts:
    for classes in 2, 200:
        cost = process(sys.executable, HERE / "many_scenes.py", model, classes)
        record("user_speed", **{f"grouping_20000_in_{classes}_classes": cost._asdict()})
