"""Group 20,000 photos, for user_speed.py to measure. Their features are drawn, not embedded.

python benchmarks/many_scenes.py MODEL CLASSES
"""

import sys
from dataclasses import replace

import numpy as np

import handful
from handful.heads import unit
from handful.methods.details import Details
from handful.model.support_set import SupportPhoto

PHOTOS, FRAMES = 20_000, 4

support, classes = handful.load(sys.argv[1]).support, int(sys.argv[2])
rng, dimensions = np.random.default_rng(0), support.embedder.summary.stop


def noise(count, length):
    return length * unit(rng.standard_normal((count, dimensions), np.float32))


labels = np.arange(PHOTOS) * classes // PHOTOS
originals = noise(classes, 0.3)[labels] + noise(PHOTOS // FRAMES, 0.4).repeat(FRAMES, axis=0)
originals += noise(1, 0.85) + noise(PHOTOS, 0.1)
viewed = np.arange(0, PHOTOS, PHOTOS // classes // Details.viewed_per_class)
views = np.stack([unit(originals[viewed] + noise(len(viewed), 0.2)) for _ in support.views])
photos = tuple(SupportPhoto("", f"{label:04}", "", rng.bytes(32).hex()) for label in labels)
scenes = replace(
    support, photos=photos, features=unit(originals), viewed=viewed, views=views
).scenes
assert len(set(scenes)) == PHOTOS // FRAMES
