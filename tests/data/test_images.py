"""Pictures as users save them come out as a viewer shows them."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from handful.data import images
from handful.data.images import read_image
from handful.errors import UnreadableImageError

CORNERS = np.array([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [230, 230, 230]]], np.uint8)
UPRIGHT = Image.fromarray(CORNERS.repeat(32, axis=0).repeat(48, axis=1))
RAMP = np.tile(np.linspace(0, 1, 64), (8, 1))
T = Image.Transpose
STORED_AS = [None, T.FLIP_LEFT_RIGHT, T.ROTATE_180, T.FLIP_TOP_BOTTOM, T.TRANSPOSE]
STORED_AS += [T.ROTATE_90, T.TRANSVERSE, T.ROTATE_270]


def reread(image, path, **options):
    image.save(path, **options)
    return read_image(path, 64)


def assert_looks_like(found, expected, tolerance=6):
    assert found.mode == "RGB"
    assert np.abs(np.asarray(found, float) - np.asarray(expected)).mean() < tolerance


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif", "heic", "tif", "png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, suffix, orientation):
    turn, exif = STORED_AS[orientation - 1], Image.Exif()
    exif[0x0112] = orientation
    stored = UPRIGHT if turn is None else UPRIGHT.transpose(turn)
    assert_looks_like(reread(stored, tmp_path / f"a.{suffix}", exif=exif.tobytes()), UPRIGHT)


@pytest.mark.parametrize("suffix", ["bmp", "ppm", "jp2", "tiff", "webp", "avif", "heic", "JPG"])
def test_formats_whatever_the_extension(tmp_path, suffix):
    assert_looks_like(reread(UPRIGHT, tmp_path / f"a.{suffix}"), UPRIGHT)
    for name in ["wrong.png", "none"]:
        path = tmp_path / name
        path.write_bytes((tmp_path / f"a.{suffix}").read_bytes())
        assert images.is_image(path)
        assert_looks_like(read_image(path, 64), UPRIGHT)


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("CMYK", "tif"), ("LAB", "tif")])
def test_colour_spaces(tmp_path, mode, suffix):
    assert_looks_like(reread(UPRIGHT.convert(mode), tmp_path / f"a.{suffix}"), UPRIGHT)


@pytest.mark.parametrize("mode", ["L", "P", "1"])
def test_grey_palette_and_one_bit(tmp_path, mode):
    stored = UPRIGHT.convert(mode)
    assert_looks_like(reread(stored, tmp_path / "a.png"), stored.convert("RGB"), 0.01)


def test_an_embedded_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    stored = Image.fromarray(np.asarray(UPRIGHT)[..., ::-1])
    assert_looks_like(reread(stored, tmp_path / "a.png", icc_profile=swapped), UPRIGHT, 2)
    assert_looks_like(reread(UPRIGHT, tmp_path / "b.jpg", icc_profile=b"nonsense"), UPRIGHT)


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("LA", "png"), ("RGBA", "gif")])
def test_a_black_shape_on_hidden_black_stays_visible(tmp_path, mode, suffix):
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[:4, :, 3] = 255
    found = np.asarray(reread(Image.fromarray(pixels).convert(mode), tmp_path / f"a.{suffix}"))
    assert (found[:4] == 0).all() and (found[4:] == 255).all()


@pytest.mark.parametrize(
    ("levels", "suffix"),
    [
        ((RAMP * 65535).astype(np.uint16), "png"),
        ((RAMP * 4095).astype(np.uint16), "tif"),
        ((RAMP * 1023).astype(np.uint16), "pgm"),
        ((RAMP * 255).astype(np.uint16), "png"),
        ((30000 + RAMP * 400).astype(np.uint16), "tif"),
        ((RAMP * (2**20 - 1)).astype(np.int32), "tif"),
        ((RAMP * 4095 - 1000).astype(np.int32), "tif"),
        (RAMP.astype(np.float32), "tif"),
        ((RAMP * 255).astype(np.float32), "tif"),
    ],
)
def test_deep_grey_is_scaled_not_clipped(tmp_path, levels, suffix):
    found = reread(Image.fromarray(levels), tmp_path / f"a.{suffix}")
    assert_looks_like(found, 255 * RAMP[..., None], 1)


@pytest.mark.parametrize("suffix", ["gif", "mpo", "tiff", "webp"])
def test_the_first_frame(tmp_path, suffix):
    later = [UPRIGHT.transpose(T.ROTATE_180)]
    found = reread(UPRIGHT, tmp_path / f"a.{suffix}", save_all=True, append_images=later)
    assert_looks_like(found, UPRIGHT)


def test_heic_without_its_extra_gives_the_install_command(tmp_path, monkeypatch):
    UPRIGHT.save(tmp_path / "a.heic")
    path = (tmp_path / "a.heic").rename(tmp_path / "no extension")
    monkeypatch.setattr(images, "FORMATS", [name for name in images.FORMATS if name != "HEIF"])
    assert images.is_image(path)
    with pytest.raises(UnreadableImageError, match="pip install pillow-heif"):
        read_image(path, 64)


def test_a_large_jpeg_is_never_decoded_at_full_size(tmp_path, monkeypatch):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "200-megapixels.jpg")
    sizes, transpose = [], images.ImageOps.exif_transpose
    monkeypatch.setattr(
        images.ImageOps,
        "exif_transpose",
        lambda image: sizes.append(image.size) or transpose(image),
    )
    assert read_image(tmp_path / "200-megapixels.jpg", 200).getpixel((9, 9)) == (90, 90, 90)
    assert sizes == [(2040, 1530)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [18_000, 90_000])
def test_past_the_pixel_limit_is_refused_from_the_header(tmp_path, side):
    UPRIGHT.save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(UnreadableImageError, match="limit of 300 megapixels"):
        images.check_header(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "bmp"])
@pytest.mark.parametrize("share", [0, 0.8])
def test_truncated_and_empty_files_are_errors(tmp_path, suffix, share):
    path = tmp_path / f"cut.{suffix}"
    UPRIGHT.save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnreadableImageError, match=path.name):
        read_image(path, 64)


def test_arrays_and_images_in_memory():
    pixels = np.asarray(UPRIGHT)
    for photo in [UPRIGHT, pixels, pixels / 255, pixels.astype(int), pixels.astype(np.float32)]:
        assert_looks_like(read_image(photo, 64), UPRIGHT, 0.01)
    with pytest.raises(UnreadableImageError, match=r"shape \(3, 64, 96\)"):
        read_image(pixels.transpose(2, 0, 1), 64)
