"""Decoded pixels as a viewer shows them: upright, opaque and in sRGB."""

import io
import math
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms

from handful.data.bands import bands
from handful.data.depth import from_deep_grey

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
PALE = 230  # from this grey level up, a stroke hardly shows on white


def as_displayed(image: Image.Image, size: int, exif: bytes = b"") -> Image.Image:
    """A new RGB image, shrunk by a whole factor to no less than twice `size`.

    `exif` stands in for the image's own, if that was taken out of its file.
    """
    image.load()
    profile, turn = image.info.get("icc_profile"), _turn(image, exif)
    if image.mode.startswith(("I", "F")):
        image = from_deep_grey(image)
    if turn is not None:
        image = image.transpose(turn)
    image = _flattened(image, factor=max(1, min(image.size) // (2 * size)))
    if isinstance(profile, bytes) and (to_srgb := _to_srgb(profile, image.mode)):
        return to_srgb.apply(image)
    return image.convert("RGB")


def _turn(image: Image.Image, exif: bytes) -> Image.Transpose | None:
    """`ImageOps.exif_transpose` would write the other tags back, and fail on any that is bad."""
    try:
        tags = Image.Exif() if exif else image.getexif()
        if exif:
            tags.load(exif)
        return TURNS.get(tags.get(ExifTags.Base.Orientation, 1))
    except Exception:
        return None


def _flattened(image: Image.Image, factor: int) -> Image.Image:
    """Opaque, `factor` times smaller, and in the mode that a colour profile would describe."""
    grey = image.mode in ("1", "L", "LA", "La")
    mode = "CMYK" if image.mode == "CMYK" else "L" if grey else "RGB"
    backdrop = _backdrop(image) if image.has_transparency_data else None
    flat = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    for top, band in bands(image, factor):
        if backdrop:
            behind = Image.new("RGBA", band.size, backdrop)
            band = Image.alpha_composite(behind, band.convert("RGBA"))
        flat.paste(band.convert(mode).reduce(factor), (0, top // factor))
    return flat


def _backdrop(image: Image.Image) -> str:
    """White, unless the picture is a pale shape that would vanish on it."""
    shades, clear = np.zeros(256), 0
    for _, band in bands(image):
        shade, alpha = band.convert("RGBA").convert("LA").split()
        shades += shade.histogram(mask=alpha)
        clear += sum(alpha.histogram()[:255])
    ink, pale = shades[:PALE].sum(), shades[PALE:].sum()
    # A white page with rounded corners is pale too, but its ink says more than its outline.
    return "black" if 10 * ink < min(pale, clear) else "white"


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # so that threads can share it
        )
    except ImageCms.PyCMSError:
        return None  # viewers, too, ignore a profile that does not fit the pixels
