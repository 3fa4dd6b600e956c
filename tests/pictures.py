"""Generated photos: each class has a colour and stripes, and each photo its own blotches."""

import colorsys

import numpy as np
from PIL import Image


def picture(kind, index, size=40):
    rng = np.random.default_rng([kind, index])
    colour = 200 * np.array(colorsys.hsv_to_rgb(kind * 0.382 % 1, 0.8, 0.9))
    y, x = np.mgrid[:size, :size] / size
    stripes = 25 * np.sin(14 * (x * np.cos(kind) + y * np.sin(kind)) + rng.uniform(0, 6))
    blotches = Image.fromarray(rng.integers(90, size=(5, 5, 3), dtype=np.uint8))
    pixels = colour + stripes[..., None] + np.asarray(blotches.resize((size, size))) - 20
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_class(folder, kind, count, first=0):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(first, first + count):
        picture(kind, index).save(folder / f"{kind}-{index}.png")


def write_classes(root, kinds, count, first=0):
    for kind in kinds:
        write_class(root / f"kind{kind:02}", kind, count, first)
    return root
