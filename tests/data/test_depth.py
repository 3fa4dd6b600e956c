"""Pictures of more than 8 bits look like their 8-bit selves."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from handful.data.images import check_header, read_image
from handful.errors import UnreadableImageError

COLOUR = np.random.default_rng(0).integers(250, size=(40, 50, 3))
GREY = COLOUR[..., 0]


def assert_shows(photo, expected):
    assert np.abs(np.asarray(read_image(photo, 64)) - np.atleast_3d(expected)).max() <= 1


def write_png(path, levels):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    height, width, channels = levels.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + line.astype(">u2").tobytes() for line in levels))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def tiff(**options):
    return lambda path, levels: tifffile.imwrite(path, levels, photometric="rgb", **options)


WRITERS = {
    "png": write_png,
    "tiff": tiff(),
    "big-endian tiff": tiff(byteorder=">"),
    "tiled deflate tiff": tiff(compression="zlib", tile=(16, 16)),
    "planar tiff": lambda path, levels: tiff(planarconfig=2)(path, levels.transpose(2, 0, 1)),
    "ppm": lambda path, levels: path.write_bytes(
        b"P6 50 40 65535\n" + levels.astype(">u2").tobytes()
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("factor", [1, 4, 16, 257])
def test_deep_colour_is_scaled_as_grey_is(tmp_path, writer, factor):
    WRITERS[writer](tmp_path / "a", (COLOUR * factor).astype(np.uint16))
    assert_shows(tmp_path / "a", COLOUR)


@pytest.mark.parametrize("opaque", [1023, 65535])
@pytest.mark.parametrize("picture", [COLOUR, GREY], ids=["colour", "grey"])
def test_deep_colour_keeps_its_transparency(tmp_path, picture, opaque):
    alpha, expected = np.full(GREY.shape, opaque), picture.copy()
    alpha[:5], expected[:5] = 0, 255
    write_png(tmp_path / "a.png", np.dstack([picture * 4, alpha]))
    assert_shows(tmp_path / "a.png", expected)


@pytest.mark.parametrize(
    ("levels", "faults"),
    [
        ((GREY * 16).astype(np.uint16), [65535]),
        ((GREY * 16).astype(np.uint16), [4200, 6000, 30000, 65535]),
        (GREY / 255, [1.001]),
        (GREY / 255, [1.2, 1e6, np.inf]),
        (GREY / 255, [-9999, np.nan]),
        (COLOUR / 255, [1.001]),
    ],
)
def test_a_few_faulty_pixels_do_not_change_the_rest(tmp_path, levels, faults):
    faulty = levels.copy()
    faulty[0, : len(faults)] = np.reshape(faults, (-1, *[1] * (levels.ndim - 2)))
    tifffile.imwrite(tmp_path / "a.tif", faulty, photometric="rgb" if levels.ndim == 3 else None)
    for photo in faulty, tmp_path / "a.tif":
        assert np.array_equal(*(np.asarray(read_image(each, 64))[1:] for each in (photo, levels)))


def test_the_highlights_of_a_dark_picture_are_not_faults():
    dark = np.tile(GREY // 5, (4, 4))
    dark[0, :41] = np.arange(50, 255, 5)
    assert_shows(Image.fromarray((dark * 16).astype(np.uint16)), dark)


def test_float_colour_is_read_upright(tmp_path):
    stored = np.rot90(COLOUR / 255).astype(np.float32)
    tiff(extratags=[(274, "H", 1, 6)])(tmp_path / "a.tif", stored)
    assert_shows(tmp_path / "a.tif", COLOUR)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("layout", ["contig", "separate"])
def test_many_bands_are_named_as_the_cause(tmp_path, dtype, layout):
    shape = (20, 20, 5) if layout == "contig" else (5, 20, 20)
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, np.ones(shape, dtype), photometric="minisblack", planarconfig=layout)
    with pytest.raises(UnreadableImageError, match="5 bands"):
        check_header(path)
