"""Several photos of one scene, made from one photo, as people collect them."""

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

BICUBIC = Image.Resampling.BICUBIC


def framed(photo, share, shift, degrees):
    """The middle `share` of each side, moved by `shift` of the way to the edge."""
    margins = (1 - share) / 2 * np.array(photo.size)
    corner = margins * (1 + np.asarray(shift))
    box = (*corner, *(corner + share * np.array(photo.size)))
    return photo.rotate(degrees, BICUBIC).crop(box)


def burst(photo, rng):
    """Three hand-held frames."""
    return [framed(photo, 0.92, rng.uniform(-0.8, 0.8, 2), rng.uniform(-2, 2)) for _ in range(3)]


def augmented(photo, rng):
    """Three turned and brightened copies, as exported data sets have."""
    turned = (photo.rotate(rng.uniform(-15, 15), BICUBIC) for _ in range(3))
    return [ImageEnhance.Brightness(each).enhance(rng.uniform(0.85, 1.15)) for each in turned]


def clip(photo, rng, frames=4):
    """A camera that pans across the scene and moves in."""
    heading, roll = rng.uniform(0, 2 * np.pi), rng.uniform(-3, 3)
    direction = np.array([np.cos(heading), np.sin(heading)])
    return [
        framed(photo, 0.88 - 0.04 * time, 0.8 * time * direction, roll * time)
        for time in np.linspace(-1, 1, frames)
    ]


def mirrored(photo, rng):
    """The photo, with two cropped copies of which one is mirrored."""
    first, second = (framed(photo, rng.uniform(0.8, 1), rng.uniform(-1, 1, 2), 0) for _ in "ab")
    return [photo, first, ImageOps.mirror(second)]


KINDS = [burst, augmented, clip, mirrored]
