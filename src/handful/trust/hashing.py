"""A perceptual hash, which knows a photo that was saved again, resized, mirrored or turned."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from handful.data.images import Photo, read_image
from handful.heads import Floats

SIDE, FREQUENCIES = 32, 16
BITS = FREQUENCIES**2

_COSINES = np.cos(np.pi * np.arange(FREQUENCIES)[:, None] * (np.arange(SIDE) + 0.5) / SIDE)
_MIRROR = np.float32(-1) ** np.arange(FREQUENCIES, dtype=np.float32)  # negates odd frequencies


def perceptual_hash(photo: Photo) -> str:
    """The signs of the picture's lowest frequencies, in hexadecimal."""
    grey = read_image(photo, 2 * SIDE).convert("F").resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    spectrum = _COSINES @ np.asarray(grey) @ _COSINES.T
    if np.mean(np.abs(spectrum) < 1) > 0.25:  # blank or symmetric: its signs would say nothing
        return ""
    return np.packbits(spectrum > 0).tobytes().hex()


def as_signs(hashes: Sequence[str]) -> Floats:
    """[S, BITS]. A photo with no hash gets zeros, and so differs from any in half its bits."""
    signs = np.zeros((len(hashes), BITS), dtype=np.float32)
    for row, text in enumerate(hashes):
        if text:
            signs[row] = 2.0 * np.unpackbits(np.frombuffer(bytes.fromhex(text), np.uint8)) - 1
    return signs


def changed_bits(signs: Floats, others: Floats) -> Floats:
    """[len(signs), len(others)], whichever way each photo is mirrored or turned."""
    square = signs.reshape(-1, FREQUENCIES, FREQUENCIES)
    agreement = np.full((len(signs), len(others)), -BITS, np.float32)
    for turned in (square, square.mT):
        for flips in (1, _MIRROR, _MIRROR[:, None], _MIRROR * _MIRROR[:, None]):
            np.maximum(agreement, (turned * flips).reshape(-1, BITS) @ others.T, out=agreement)
    return np.float32(0.5) * (BITS - agreement)
