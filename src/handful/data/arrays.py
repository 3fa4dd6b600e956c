"""Arrays that are computed once, kept in the cache and memory-mapped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from filelock import FileLock

from handful.data.images import Pixels, read_image, square
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.progress import track
from handful.storage import cache_path, replacing


def cached_rows(path: Path, count: int, rows: Iterable[npt.NDArray[Any]]) -> npt.NDArray[Any]:
    """Map the array at `path`. Only if it is missing are the `count` lazy `rows` consumed."""
    with FileLock(path.with_suffix(".lock")):  # a second process waits, and finds it done
        if not path.exists():
            with replacing(path) as scratch, scratch.open("wb") as file:
                for index, row in enumerate(rows):
                    if index == 0:
                        header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(row))
                        header["shape"] = (count, *row.shape)
                        np.lib.format.write_array_header_1_0(file, header)
                    file.write(row.tobytes())
    return np.asarray(np.load(path, mmap_mode="c"))


def cached_pixels(photos: LabelledPhotos, size: int) -> Pixels:
    """All the photos as one array [M, size, size, 3], decoded only the first time."""

    def decode() -> Iterable[Pixels]:
        examples = track(photos.examples, "Decoding")
        yield from stream_readable(
            lambda each: square(read_image(each.photo, size), size), examples
        )

    return cached_rows(cache_path("pixels", photos.fingerprint, size), len(photos), decode())
