"""A split's photos as one array, decoded once and mapped from the cache."""

from collections.abc import Iterator

import numpy as np

from handful import cache
from handful.data.images import Pixels, read_image, square
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.embedding.store import READING
from handful.progress import track


def cached_pixels(photos: LabelledPhotos, size: int) -> Pixels:
    """[M, size, size, 3], read-only."""

    def decode() -> Iterator[bytes]:
        yield from stream_readable(
            lambda each: square(read_image(each.photo, size), size).tobytes(),
            track(photos.examples, "Decoding"),
        )

    content = cache.mapped(cache.entry("pixels", READING, photos.fingerprint, size), decode())
    return np.frombuffer(content, np.uint8).reshape(len(photos), size, size, 3)
