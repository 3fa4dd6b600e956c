"""Photos out of what Python programs hold them in: arrays, tensors, buffers and streams."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

import numpy as np
from PIL import Image

from handful.data.frames import is_frame, read_frame
from handful.data.images import Photo
from handful.data.tables import photo_column


class Tensor(Protocol):
    def __array__(self) -> Any: ...


OnePhoto: TypeAlias = Photo | Tensor | bytearray | memoryview | IO[bytes]
Photos: TypeAlias = OnePhoto | Iterable[Any]
"""A photo, a folder or a zip; any number of those; a data frame or a Hugging Face data set."""

CHANNELS = (1, 3, 4)


def as_photos(photos: Photos) -> Iterable[Photo]:
    """The photos in any container, lazily. One photo is a list of one."""
    if is_frame(photos):
        return map(_as_photo, photo_column(read_frame(photos)))
    if isinstance(photos, memoryview) and photos.ndim > 1:
        photos = np.asarray(photos)
    if holds_pixels(photos) and _is_one_picture(photos):
        # An array [3, H, W] could as well be three grey photos, so it is left to be refused.
        return [photos if isinstance(photos, np.ndarray) else _as_photo(photos)]
    if _is_one_file(photos) or not isinstance(photos, Iterable):
        return [_as_photo(photos)]
    if isinstance(photos, list | tuple | np.ndarray):
        return map(_as_photo, photos)
    # A camera loop refills one buffer, while the frames that it held are still being read.
    return (_snapshot(_as_photo(photo)) for photo in photos)


def holds_pixels(value: Any) -> bool:
    """Whether it is an array or a tensor of numbers, and not of paths or images."""
    numeric = getattr(getattr(value, "dtype", "no dtype"), "kind", "f") in "biuf"
    return numeric and hasattr(value, "dtype") and hasattr(value, "__array__")


def _is_one_picture(pixels: Any) -> bool:
    shape = tuple(pixels.shape)
    if len(shape) != 3:
        return len(shape) < 3
    return shape[2] <= max(CHANNELS) or shape[0] in CHANNELS[1:]


def _is_one_file(value: object) -> bool:
    kinds = str, PathLike, bytes, bytearray, memoryview, Image.Image
    return isinstance(value, kinds) or hasattr(value, "read")


def _as_photo(value: Any) -> Any:
    """What is no photo passes through, for the image reader to name."""
    if isinstance(value, Mapping) and {"bytes", "path"} <= value.keys():  # Hugging Face's form
        return value["bytes"] or value["path"]
    if isinstance(value, memoryview) and value.ndim > 1:
        value = np.asarray(value)
    if holds_pixels(value):
        return _channels_last(value)
    if isinstance(value, np.ndarray) and value.size == 1:  # a row of a column of paths
        return _as_photo(value.item())
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, PathLike):
        return Path(value)
    if hasattr(value, "read"):
        with suppress(AttributeError, OSError, ValueError):  # a stream cannot go back
            value.seek(0)
        with suppress(OSError, ValueError):
            return content if isinstance(content := value.read(), bytes) else value
    return value


def _channels_last(pixels: Any) -> Photo:
    if hasattr(pixels, "detach"):
        pixels = pixels.detach().cpu()
        pixels = pixels.float() if "bfloat" in str(pixels.dtype) else pixels  # which NumPy lacks
    array = np.asarray(pixels)
    if array.ndim == 3 and array.shape[0] in CHANNELS and array.shape[2] > max(CHANNELS):
        return np.moveaxis(array, 0, -1)
    return array


def _snapshot(photo: Photo) -> Photo:
    if isinstance(photo, np.ndarray | Image.Image):
        with suppress(Exception):  # a damaged image is named when it is read
            return photo.copy()
    return photo
