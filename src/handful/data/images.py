"""The one image reader: any ordinary picture in, upright sRGB out, as a viewer shows it."""

import hashlib
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from handful.errors import UnreadableImageError

Photo: TypeAlias = str | Path | Image.Image | npt.NDArray[Any]
Pixels: TypeAlias = npt.NDArray[np.uint8]

MAX_PIXELS = 300_000_000
# Naming the formats keeps out those that Pillow hands to other programs, such as EPS.
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000"]
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".gif", ".webp", ".avif"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".tif", ".tiff", ".jp2", ".j2k", ".heic", ".heif", ".hif"),
}

# Pillow's own limit is below a modern phone's 200 megapixels.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")


def read_image(photo: Photo, size: int) -> Image.Image:
    """Decode a photo, no larger than it takes to resize it well to `size` pixels a side."""
    with _opened(photo) as image:
        if image is not photo:  # drafting would shrink the caller's own image
            image.draft(None, (size * 3 // 2, size * 3 // 2))
        return _as_displayed(image, size)


def check_header(photo: Photo) -> None:
    """Find out, without decoding, whether a file is no picture or too large a one."""
    with _opened(photo):
        pass


@contextmanager
def _opened(photo: Photo) -> Iterator[Image.Image]:
    try:
        if isinstance(photo, np.ndarray):
            yield _from_array(photo)
        elif isinstance(photo, Image.Image):
            yield photo
        elif isinstance(photo, str | Path):
            with Image.open(photo, formats=FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                yield image
        else:
            raise TypeError(f"expected a path, a PIL image or an array, not {type(photo).__name__}")
    except Exception as error:  # decoders raise anything from SyntaxError to struct.error
        raise UnreadableImageError(f"{name_of(photo)}: {_reason(photo, error)}") from error


def square(image: Image.Image, size: int) -> Pixels:
    """The whole picture, squashed to `size` pixels a side, so that nothing is cropped away."""
    return np.asarray(image.resize((size, size), Image.Resampling.BICUBIC))


def thumbnail(photo: Photo, size: int = 200) -> bytes:
    """A small JPEG, without the original's metadata."""
    file = io.BytesIO()
    small = read_image(photo, size)
    small.thumbnail((size, size))
    Image.fromarray(np.asarray(small)).save(file, "JPEG", quality=80)
    return file.getvalue()


def is_image(path: Path) -> bool:
    """Whether a file claims to be a picture, by its name or else by its first bytes."""
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with Image.open(path, formats=FORMATS):
            return True
    except Exception:
        return _is_heic(path)


def digest(photo: Photo) -> str:
    """Identify a photo by its content, whatever it is called."""
    if isinstance(photo, str | Path):
        try:
            content = Path(photo).read_bytes()
        except OSError as error:
            raise UnreadableImageError(f"{photo}: {error.strerror}") from error
    else:
        shown = read_image(photo, 1024)
        content = repr(shown.size).encode() + shown.tobytes()
    return hashlib.sha256(content).hexdigest()[:32]


def name_of(photo: Photo) -> str:
    return str(photo) if isinstance(photo, str | Path) else "image in memory"


def _from_array(array: npt.NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or (array.ndim != 2 and array.shape[2:] not in [(3,), (4,)]):
        raise ValueError(f"expected height x width x 3 pixels, got the shape {array.shape}")
    return Image.fromarray(array if array.dtype in (np.uint8, np.bool_) else _to_8_bits(array))


def _as_displayed(image: Image.Image, size: int) -> Image.Image:
    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        levels = np.asarray(image)
        hidden = levels == image.info.get("transparency", np.nan)
        image = Image.fromarray(np.where(hidden, np.uint8(255), _to_8_bits(levels)))
    grey = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != "CMYK":
        image = image.convert("L" if grey else "RGB")
    image = image.reduce(max(1, min(image.size) // (2 * size)))
    if profile and (to_srgb := _to_srgb(profile, image.mode)):
        return to_srgb.apply(image)
    return image.convert("RGB")


def _to_8_bits(levels: npt.NDArray[Any]) -> Pixels:
    """Scale deep pixels by the range that they appear to use; see docs/photos.md for the rule."""
    finite = levels[np.isfinite(levels)]
    darkest, brightest = float(finite.min()), float(finite.max())
    black = min(darkest, 0)
    white = black + 4.0 ** math.ceil(math.log(brightest - black or 1, 4) - 1e-9)
    if levels.dtype.kind != "f" or white - black >= 256:
        white = max(white, black + 256) - 1
    if 0 < brightest - darkest < (white - black) / 8:
        black, white = darkest, brightest
    scaled = (np.nan_to_num(levels.astype(np.float32), nan=black) - black) / (white - black)
    return np.rint(scaled.clip(0, 1) * 255).astype(np.uint8)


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


def _is_heic(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[4:] in (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1")


def _reason(photo: Photo, error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    if isinstance(error, UnidentifiedImageError) and isinstance(photo, str | Path):
        if "HEIF" not in FORMATS and _is_heic(Path(photo)):
            return "reading HEIC needs `pip install pillow-heif`"
        return "empty, damaged or not a picture"
    return getattr(error, "strerror", None) or " ".join(str(error).split())
