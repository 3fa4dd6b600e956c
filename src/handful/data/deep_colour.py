"""Colour of 16 bits a channel, of which Pillow keeps only the high byte.

That leaves a 10-bit or 12-bit picture nearly black. Decoding it again as if its byte order were
the other one gives the low bytes.
"""

import re
import sys
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile

from handful.data.bands import bands
from handful.data.depth import Levels, Scale

FULL = Scale(0, 65535)
OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
GREY_AND_ALPHA = "LA;16B"  # has no other order, but its four bytes can be read as RGBA


def deep_layout(image: ImageFile) -> str | None:
    """Pillow's name for how the pixels are stored, if they are 16-bit colour. Before loading."""
    if not image.tile or not (arguments := image.tile[0].args):
        return None
    if image.tile[0].codec_name == "ppm" and arguments == ("RGB", 65535):
        return "RGB;16B"
    layout = str(arguments if isinstance(arguments, str) else arguments[0])
    return layout if re.fullmatch(r"(RGB[AX]?|LA);16[BLN]", layout) else None


def load_deep_colour(reopen: Callable[[], ImageFile], layout: str) -> Image.Image:
    high = _load_as(reopen(), layout)
    count = 3 * high.width * high.height
    coarse = (np.asarray(band)[..., :3] * np.uint16(257) for _, band in bands(high))
    if Scale.of(coarse, count) == FULL:
        return high
    grey = layout == GREY_AND_ALPHA
    low = _load_as(reopen(), "RGBA" if grey else layout[:-1] + OTHER_ORDER[layout[-1]])

    def levels() -> Iterator[tuple[int, Levels]]:
        for (top, upper), (_, lower) in zip(bands(high), bands(low), strict=True):
            low_bytes = np.asarray(lower)[..., [1, 1, 1, 3] if grey else slice(None)]
            yield top, np.asarray(upper) * np.uint16(256) + low_bytes

    scale = Scale.of((band[..., :3] for _, band in levels()), count)
    opaque = max(band[..., 3:].max(initial=1) for _, band in levels())
    opacity = FULL if opaque > scale.white else Scale(0, float(opaque))
    for top, band in levels():
        channels = np.dstack([scale(band[..., :3]), opacity(band[..., 3:])])
        high.paste(Image.fromarray(channels), (0, top))
    high.info.pop("transparency", None)  # a colour on the old scale
    return high


def _load_as(image: ImageFile, layout: str) -> Image.Image:
    image.tile = [
        tile._replace(codec_name="raw", args=layout)
        if tile.codec_name == "ppm"
        else tile._replace(args=(layout, *tile.args[1:]) if type(tile.args) is tuple else layout)
        for tile in image.tile
    ]
    image.load()
    return image
