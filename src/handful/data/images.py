"""The one image reader: any ordinary picture in, upright sRGB out, as a viewer shows it."""

import hashlib
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt
from PIL import Image, UnidentifiedImageError

from handful.data.decoding import MAX_PIXELS, open_picture
from handful.data.depth import from_levels
from handful.data.display import as_displayed
from handful.data.files import open_file
from handful.data.formats import RAW_SUFFIXES, not_read, why_unidentified
from handful.data.metadata import without_metadata
from handful.data.parallel import MemoryBudget
from handful.errors import UnreadableImageError

Encoded: TypeAlias = str | Path | bytes
"""An image file: its path, which may lead into a zip, or its content."""
Photo: TypeAlias = Encoded | Image.Image | npt.NDArray[Any]
Pixels: TypeAlias = npt.NDArray[np.uint8]
T = TypeVar("T")

DECODING = MemoryBudget(2 * 10**9)
TOO_LARGE = MemoryError, Image.DecompressionBombError, Image.DecompressionBombWarning


def read_image(photo: Photo, size: int) -> Image.Image:
    """Decode a photo, no larger than it takes to resize it well to `size` pixels a side."""

    def read(file: IO[bytes], exif: bytes) -> Image.Image:
        picture = open_picture(file, size)
        with DECODING.reserve(picture.memory):
            return as_displayed(picture.decode(), size, exif)

    with _naming(photo):
        if isinstance(photo, Encoded):
            return _despite_metadata(read, photo)
        return as_displayed(_in_memory(photo), size)


def check_header(photo: Photo) -> None:
    """Find out, without decoding, whether a file is no picture or too large a one."""
    with _naming(photo):
        if isinstance(photo, Encoded):
            _despite_metadata(lambda file, _: open_picture(file, 1), photo)
        else:
            _in_memory(photo)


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


def digest(photo: Photo) -> str:
    """Identify a photo by its content, whatever it is called."""
    if not isinstance(photo, Encoded):
        shown = read_image(photo, 1024)
        return digest(repr(shown.size).encode() + shown.tobytes())
    content = hashlib.sha256()
    with _naming(photo), _open(photo) as file:
        while block := file.read(2**20):
            content.update(block)
    return content.hexdigest()[:32]


def name_of(photo: Photo) -> str:
    return str(photo) if isinstance(photo, str | Path) else "image in memory"


def _open(photo: Encoded) -> IO[bytes]:
    return io.BytesIO(photo) if isinstance(photo, bytes) else open_file(photo)


def _despite_metadata(read: Callable[[IO[bytes], bytes], T], photo: Encoded) -> T:
    """Read a file as it is, or else without its metadata and with its EXIF block apart."""
    suffix = Path(name_of(photo)).suffix.lower()
    if suffix in RAW_SUFFIXES:
        raise ValueError(not_read(suffix))
    with _open(photo) as file:
        try:
            try:
                return read(file, b"")
            except Exception as error:
                if isinstance(error, TOO_LARGE) or not (bare := without_metadata(file)):
                    raise
            return read(io.BytesIO(bare.picture), bare.exif)
        except UnidentifiedImageError as error:
            raise ValueError(why_unidentified(file, suffix)) from error


def _in_memory(photo: object) -> Image.Image:
    if isinstance(photo, Image.Image):
        return photo
    if not isinstance(photo, np.ndarray):
        raise TypeError(f"expected a path, a PIL image or an array, not {type(photo).__name__}")
    if photo.ndim == 3 and photo.shape[2] == 1:
        photo = photo[..., 0]
    if not photo.size or (photo.ndim != 2 and photo.shape[2:] not in [(3,), (4,)]):
        raise ValueError(f"expected height x width x 3 pixels, got the shape {photo.shape}")
    return from_levels(photo)


@contextmanager
def _naming(photo: Photo) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # decoders raise anything from SyntaxError to struct.error
        raise UnreadableImageError(f"{name_of(photo)}: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, TOO_LARGE):
        return f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    return getattr(error, "strerror", None) or " ".join(str(error).split()) or "damaged"
