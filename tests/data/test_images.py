"""Pictures as users save them come out as a viewer shows them."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw

from handful.data import bands, formats, images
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


@pytest.mark.parametrize(
    "suffix", ["bmp", "ppm", "jp2", "tiff", "webp", "avif", "heic", "JPG", "qoi"]
)
def test_formats_whatever_the_extension(tmp_path, suffix):
    assert_looks_like(reread(UPRIGHT, tmp_path / f"a.{suffix}"), UPRIGHT)
    for name in ["wrong.png", "none"]:
        path = tmp_path / name
        path.write_bytes((tmp_path / f"a.{suffix}").read_bytes())
        assert formats.is_image(path)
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
    monkeypatch.setattr(formats, "FORMATS", [name for name in formats.FORMATS if name != "HEIF"])
    assert formats.is_image(path)
    with pytest.raises(UnreadableImageError, match="pip install pillow-heif"):
        read_image(path, 64)


def test_a_large_jpeg_is_never_decoded_at_full_size(tmp_path, monkeypatch):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "200-megapixels.jpg")
    sizes, show = [], images.as_displayed
    monkeypatch.setattr(
        images, "as_displayed", lambda image, *rest: sizes.append(image.size) or show(image, *rest)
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


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("suffix", ["tga", "pcx"])
def test_formats_with_no_signature_are_known_by_their_extension(tmp_path, suffix):
    assert_looks_like(reread(UPRIGHT, tmp_path / f"a.{suffix}"), UPRIGHT, 0.01)
    assert formats.is_image(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan", bytes(128) + b"DICM", "DICOM"),
        ("a.psd", b"8BPS", "psd"),
        ("a.nef", b"II*\0", "nef"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableImageError, match=f"{cause} files are not read"):
        read_image(tmp_path / name, 64)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_a_mistyped_tag_does_not_lose_the_orientation(tmp_path, suffix):
    tags = struct.pack("<HHI4s", 274, 3, 1, b"\6") + struct.pack("<HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    stored = UPRIGHT.transpose(T.ROTATE_90)
    assert_looks_like(reread(stored, tmp_path / f"a.{suffix}", exif=exif), UPRIGHT)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "heic"])
def test_damaged_exif_is_ignored(tmp_path, suffix):
    path, exif = tmp_path / f"a.{suffix}", Image.Exif()
    exif[0x010F] = "camera"
    UPRIGHT.save(path, exif=exif.tobytes())
    assert b"MM\0*" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"MM\0*", b"junk"))
    assert_looks_like(read_image(path, 64), UPRIGHT)


@pytest.mark.parametrize("at", [33, -12], ids=["before the pixels", "after them"])
@pytest.mark.parametrize(
    "chunk",
    [
        png_chunk(b"zTXt", b"history\0\0" + zlib.compress(bytes(20_000_000))),
        png_chunk(b"iCCP", b"printer\0\0" + zlib.compress(bytes(3_000_000))),
        png_chunk(b"pHYs", b"short"),
        png_chunk(b"tEXt", b"a\0b")[:-1] + b"?",
    ],
    ids=["long text", "large profile", "cut chunk", "bad checksum"],
)
def test_bad_png_chunks_do_not_refuse_the_pixels(tmp_path, chunk, at):
    path, exif = tmp_path / "a.png", Image.Exif()
    exif[0x0112] = 6
    UPRIGHT.transpose(T.ROTATE_90).save(path, exif=exif)
    path.write_bytes(path.read_bytes()[:at] + chunk + path.read_bytes()[at:])
    images.check_header(path)
    assert_looks_like(read_image(path, 64), UPRIGHT, 0.01)


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", "png"), ("LA", "png"), ("RGBA", "gif")])
@pytest.mark.parametrize("shade", [255, 240])
def test_a_white_shape_on_transparency_stays_visible(tmp_path, mode, suffix, shade):
    icon = Image.new("RGBA", (40, 40), (255, 255, 255, 0))
    ImageDraw.Draw(icon).rectangle((5, 5, 30, 30), outline=(shade, shade, shade), width=2)
    found = reread(icon.convert(mode), tmp_path / f"a.{suffix}")
    assert (found.getpixel((5, 5)), found.getpixel((15, 15))) == ((shade,) * 3, (0, 0, 0))


def test_a_white_page_with_clear_corners_stays_on_white():
    page = Image.new("RGBA", (100, 100), "white")
    page.paste("black", (20, 20, 80, 22))
    page.paste((0, 0, 0, 0), (0, 0, 5, 5))
    assert read_image(page, 64).getpixel((0, 0)) == (255, 255, 255)


def test_heic_is_never_read_from_its_preview(tmp_path):
    UPRIGHT.save(tmp_path / "plain.heic")
    UPRIGHT.save(tmp_path / "preview.heic", thumbnails=[48])
    assert read_image(tmp_path / "preview.heic", 18) == read_image(tmp_path / "plain.heic", 18)


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16"])
def test_bands_leave_no_seam(monkeypatch, mode):
    noise = np.random.default_rng(0).integers(256, size=(101, 67, 4), dtype=np.uint8)
    image = Image.fromarray(noise).convert("L" if mode == "I;16" else "RGBA").convert(mode)
    whole = read_image(image, 8)
    monkeypatch.setattr(bands, "BAND_PIXELS", 500)
    assert read_image(image, 8) == whole


def test_running_out_of_memory_is_given_as_the_reason(tmp_path, monkeypatch):
    UPRIGHT.save(tmp_path / "a.png")
    monkeypatch.setattr(images, "as_displayed", lambda *_: bytearray(2**62))
    with pytest.raises(UnreadableImageError, match="not enough memory"):
        read_image(tmp_path / "a.png", 64)
