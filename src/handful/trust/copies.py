"""Recognise a photo that was saved again, resized, mirrored, turned or shot twice in a burst.

Two tests complement each other. A perceptual hash survives resizing and compression, which move
the features. The features survive small shifts and flat backgrounds, which scramble the hash.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from handful.data.images import Photo, read_image
from handful.heads import Floats, Indices, unit

SIDE, FREQUENCIES = 32, 16
MAX_CHANGED_BITS = 26
SHARE_OF_VIEW_DISTANCE = 0.25
WITHOUT_VIEWS = 0.002

_COSINES = np.cos(np.pi * np.arange(FREQUENCIES)[:, None] * (np.arange(SIDE) + 0.5) / SIDE)


def perceptual_hash(photo: Photo) -> str:
    """The signs of the picture's lowest frequencies, in hexadecimal."""
    grey = read_image(photo, 2 * SIDE).convert("F").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    spectrum = _COSINES @ np.asarray(grey) @ _COSINES.T
    if np.mean(np.abs(spectrum) < 1) > 0.25:  # blank or symmetric: its signs would say nothing
        return ""
    return np.packbits(spectrum > 0).tobytes().hex()


class Originals:
    """Some photos, by their features [V, S, D] and hashes, whose copies are to be recognised."""

    def __init__(self, features: Floats, hashes: Sequence[str]) -> None:
        self.features = unit(features[0].astype(np.float32))
        self.signs = _signs(hashes).reshape(len(hashes), -1)
        self.radius = np.full(len(hashes), WITHOUT_VIEWS)
        if len(features) > 1:  # drawings differ less than snapshots, so views are the yardstick
            to_views = [
                1 - np.vecdot(unit(view.astype("f4")), self.features) for view in features[1:]
            ]
            self.radius = np.maximum(SHARE_OF_VIEW_DISTANCE * np.median(to_views, axis=0), 1e-4)

    def matches(self, features: Floats, hashes: Sequence[str]) -> np.ndarray:
        """[Q, S]: whether each of some photos is a copy of each original."""
        found = 1 - features @ self.features.T < self.radius
        signs, mirror = _signs(hashes), np.float32(-1) ** np.arange(FREQUENCIES, dtype="f4")
        for turned in (signs, signs.mT):  # mirroring negates the odd frequencies
            for flips in (1, mirror, mirror[:, None], mirror * mirror[:, None]):
                agreement = (turned * flips).reshape(len(signs), -1) @ self.signs.T
                found |= agreement >= FREQUENCIES**2 - 2 * MAX_CHANGED_BITS
        return found


def first_copies(features: Floats, hashes: Sequence[str], labels: Indices) -> Indices:
    """For each photo, the row of the first photo of its class that it is a copy of, or its own.

    Only classes are searched: across them, a mirror image may be another thing, as b is to d.
    """
    first = np.arange(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        own = [hashes[row] for row in rows.tolist()]
        members = Originals(features[:, rows], own)
        for block in np.array_split(np.arange(len(rows)), range(1024, len(rows), 1024)):
            found = members.matches(members.features[block], [own[each] for each in block.tolist()])
            for row, match in zip(rows[block], rows[found.argmax(axis=1)], strict=True):
                first[row] = first[match]
    return first


def _signs(hashes: Sequence[str]) -> Floats:
    signs = np.zeros((len(hashes), FREQUENCIES**2), dtype=np.float32)
    for row, text in enumerate(hashes):
        if text:
            signs[row] = 2.0 * np.unpackbits(np.frombuffer(bytes.fromhex(text), np.uint8)) - 1
    return signs.reshape(-1, FREQUENCIES, FREQUENCIES)
