"""Open an image file with the decoder that reads it rightly."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from handful.data import formats
from handful.data.deep_colour import deep_layout, load_deep_colour
from handful.data.depth import from_levels

MAX_PIXELS = 300_000_000
BYTES_A_PIXEL = 12  # the picture, an upright copy, and the decoder's own buffer
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

# Pillow's own limits are below a modern phone's 200 megapixels, and a printer's colour profile.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16 * 2**20)
# glibc keeps freed blocks of under 32 MB for the thread that had them, which adds up to gigabytes.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]
# Bad tags are skipped, so the decoders' complaints about them are only noise.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Undecoded:
    """A picture whose header has been read."""

    memory: int
    """The bytes that decoding it may take."""
    decode: Callable[[], Image.Image]


def open_picture(file: IO[bytes], size: int) -> Undecoded:
    """Prepare to decode a file, no larger than it takes to resize it well to `size`."""
    reopen = partial(Image.open, file, formats=formats.FORMATS + formats.UNMARKED_FORMATS)
    try:
        image = reopen()
    except UnidentifiedImageError:
        if formats.has_signature(file, *TIFF_SIGNATURES):
            return _open_scientific_tiff(file)
        raise
    _require_within_limit(*image.size)
    if _is_deep_and_planar(image):
        return _open_scientific_tiff(file)
    if image.format != "HEIF":  # whose draft is an embedded preview, which may show anything
        image.draft(None, (size * 3 // 2, size * 3 // 2))
    memory = BYTES_A_PIXEL * image.width * image.height
    if layout := deep_layout(image):
        return Undecoded(memory, partial(load_deep_colour, reopen, layout))
    return Undecoded(memory, lambda: image)


def _is_deep_and_planar(image: ImageFile) -> bool:
    """Pillow misreads deep colour that is stored a channel at a time, unless libtiff helps it."""
    tags = getattr(image, "tag_v2", {})
    planar = tags.get(ExifTags.Base.PlanarConfiguration) == 2
    # tifffile cannot unpack LZW by itself, so the high bytes of such a file have to do.
    lzw = image.info.get("compression") == "tiff_lzw"
    return planar and not lzw and tags.get(ExifTags.Base.BitsPerSample, ())[:3] == (16, 16, 16)


def _open_scientific_tiff(file: IO[bytes]) -> Undecoded:
    """Float colour, doubles and other layouts that Pillow has no mode for."""
    import tifffile

    file.seek(0)
    try:
        page = tifffile.TiffFile(file, name="picture.tif").pages.first
    except Exception as error:
        raise UnidentifiedImageError from error
    _require_within_limit(page.imagewidth, page.imagelength)
    colour = page.photometric == tifffile.PHOTOMETRIC.RGB
    if not colour and page.photometric != tifffile.PHOTOMETRIC.MINISBLACK:
        raise ValueError("this TIFF's colour space is not read at its depth; save it as RGB")
    if page.samplesperpixel not in ((3, 4) if colour else (1, 3)):
        raise ValueError(f"it has {page.samplesperpixel} bands; save one as grey, or three as RGB")

    def decode() -> Image.Image:
        levels = page.asarray(maxworkers=1)
        if "S" in page.axes:
            levels = np.moveaxis(levels, page.axes.index("S"), -1)
        image = from_levels(levels[..., :3] if colour else levels)
        if page.extrasamples and colour and page.extrasamples[0]:
            image.putalpha(from_levels(levels[..., 3]))
        image.getexif()[ExifTags.Base.Orientation] = int(page.tags.valueof("Orientation", 1))
        image.info["icc_profile"] = page.iccprofile
        return image

    return Undecoded(page.nbytes + BYTES_A_PIXEL * page.imagewidth * page.imagelength, decode)


def _require_within_limit(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
