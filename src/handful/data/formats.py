"""Which files are pictures that can be read, and which are pictures that cannot."""

from contextlib import suppress
from pathlib import Path
from typing import IO

from PIL import Image

from handful.data.files import open_file

# Naming the formats keeps out those that Pillow hands to other programs, such as EPS.
FORMATS = ["JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000", "QOI"]
# Other files can pass for these, so only a file that is said to be a picture is tried as one.
UNMARKED_FORMATS = ["PCX", "TGA"]
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".gif", ".webp", ".avif"),
    *(".ppm", ".pgm", ".pbm", ".pnm", ".tif", ".tiff", ".jp2", ".j2k", ".heic", ".heif", ".hif"),
    *(".qoi", ".pcx", ".tga"),
}
# Most raw files pass for TIFF, but would give only their thumbnail.
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".orf"),
    *(".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srw", ".x3f"),
}
UNSUPPORTED = {
    *RAW_SUFFIXES,
    *(".jxl", ".jxr", ".exr", ".hdr", ".dds", ".ico", ".icns", ".sgi", ".ras", ".xbm", ".xpm"),
    *(".psd", ".psb", ".xcf", ".svg", ".eps", ".emf", ".wmf", ".pdf"),
    *(".dcm", ".dicom", ".nii", ".nrrd", ".mha", ".mrc", ".czi", ".nd2", ".lif", ".fit", ".fits"),
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".zip", ".7z", ".rar", ".tar", ".tgz"),
}
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1")

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    FORMATS.append("HEIF")
HEAT_MAP_SUFFIX = ".evidence.jpg"  # no photo of the user's is called so


def is_image(path: Path) -> bool:
    """Whether a file claims to be a picture, by its name or else by its first bytes."""
    if (suffix := path.suffix.lower()) in SUFFIXES | RAW_SUFFIXES:
        return suffix in SUFFIXES
    with suppress(Exception), open_file(path) as file:
        return _is_heic(file) or bool(Image.open(file, formats=FORMATS))
    return False


def unread_format(path: Path) -> str | None:
    """For a file that is not read, the name of its format if that one holds pictures."""
    if path.suffix.lower() in UNSUPPORTED:
        return path.suffix.lower()
    with suppress(Exception), open_file(path) as file:
        return "DICOM" if _is_dicom(file) else None  # scanners give these no extension
    return None


def why_unidentified(file: IO[bytes], suffix: str) -> str:
    if "HEIF" not in FORMATS and _is_heic(file):
        return "reading HEIC needs `pip install pillow-heif`"
    if _is_dicom(file):
        return not_read("DICOM")
    return not_read(suffix) if suffix in UNSUPPORTED else "empty, damaged or not a picture"


def not_read(format_name: str) -> str:
    return f"{format_name} files are not read; save their pictures as JPEG or PNG"


def has_signature(file: IO[bytes], *signatures: bytes, at: int = 0) -> bool:
    file.seek(at)
    return file.read(max(map(len, signatures))).startswith(signatures)


def _is_heic(file: IO[bytes]) -> bool:
    return has_signature(file, *HEIC_BRANDS, at=4)


def _is_dicom(file: IO[bytes]) -> bool:
    return has_signature(file, b"DICM", at=128)
