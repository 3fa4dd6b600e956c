"""Pixels of more than 8 bits, scaled by the range that they appear to use.

Files seldom say what that range is: a 12-bit camera writes 16-bit files. docs/inputs.md gives
the rule.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from PIL import Image

from handful.data.bands import band_rows, bands

Levels: TypeAlias = npt.NDArray[Any]

TAIL = 0.005  # the share of values at each end that may be faults: a column of a small sensor
MARGIN = 0.25  # the share of the range that sharpening or resampling can overshoot it by
ROUNDING = 0.01  # the share that arithmetic can push any number of floats past white
MIN_GREY_LEVELS = 32


@dataclass(frozen=True)
class Scale:
    black: float
    white: float

    @classmethod
    def of(cls, pieces: Iterable[Levels], count: int) -> Self:
        """The scale for a picture of `count` values, which come in pieces."""
        low, high = _tails(pieces, 1 + int(TAIL * count))
        whole_numbers = low.dtype.kind != "f"
        low, high = low.astype(float), high.astype(float)
        gap = MARGIN * (high[0] - min(low[0], 0)) if high[0] > low[0] else math.inf
        darkest, brightest = _last_before(gap, low), _last_before(gap, high)

        black = min(darkest, 0)
        needed = max(high[0] - black, (brightest - black) / (1 + MARGIN))
        needed /= 1 if whole_numbers else 1 + ROUNDING
        white = black + 4.0 ** math.ceil(math.log(needed or 1, 4) - 1e-9)
        if whole_numbers or white - black >= 256:
            white = max(white, black + 256) - 1
        if 0 < brightest - darkest < (white - black) * MIN_GREY_LEVELS / 256:
            return cls(darkest, brightest)
        return cls(black, white)

    def __call__(self, levels: Levels) -> npt.NDArray[np.uint8]:
        finite = np.nan_to_num(levels.astype(np.float32), nan=self.black)
        scaled = (finite.clip(self.black, self.white) - self.black) / (self.white - self.black)
        return np.rint(scaled.clip(0, 1) * 255).astype(np.uint8)


def from_levels(levels: Levels) -> Image.Image:
    """An array [H, W] or [H, W, C] of any depth as an 8-bit picture."""
    if levels.dtype in (np.uint8, np.bool_):
        return Image.fromarray(levels)
    pieces = [levels[rows] for rows in band_rows(levels.shape[1], len(levels))]
    return Image.fromarray(np.concatenate(list(map(Scale.of(pieces, levels.size), pieces))))


def from_deep_grey(image: Image.Image) -> Image.Image:
    scale = Scale.of((np.asarray(band) for _, band in bands(image)), image.width * image.height)
    hidden = image.info.get("transparency")
    grey = Image.new("L" if hidden is None else "LA", image.size)
    for top, band in bands(image):
        shown = Image.fromarray(scale(levels := np.asarray(band)))
        if hidden is not None:
            shown.putalpha(Image.fromarray(levels != hidden))
        grey.paste(shown, (0, top))
    return grey


def _tails(pieces: Iterable[Levels], length: int) -> tuple[Levels, Levels]:
    """The lowest and the highest finite values, each in order from the middle outwards."""
    kept: list[Levels] = []
    for piece in pieces:
        values = np.sort(np.concatenate([*kept, piece[np.isfinite(piece)]]))
        kept = [values[:length], values[length:][-length:]]
    if not len(values):
        raise ValueError("none of its values is a number")
    length = min(length, (len(values) + 1) // 2)
    return values[:length][::-1], values[-length:]


def _last_before(gap: float, tail: Levels) -> float:
    """Highlights and shadows trail off from the other values; hot and dead pixels stand apart."""
    jumps = np.flatnonzero(np.abs(np.diff(tail)) > gap)
    return float(tail[jumps[0] if len(jumps) else -1])
