"""A large picture a band at a time, so that no step needs a second copy of it."""

from collections.abc import Iterator

from PIL import Image

BAND_PIXELS = 2_000_000


def band_rows(width: int, height: int, multiple: int = 1) -> Iterator[slice]:
    step = multiple * max(1, BAND_PIXELS // (width * multiple))
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def bands(image: Image.Image, multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    """Each band's top row, and its pixels. All but the last are a `multiple` of rows high."""
    for rows in band_rows(*image.size, multiple):
        yield rows.start, image.crop((0, rows.start, image.width, rows.stop))
