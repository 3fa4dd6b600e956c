"""A file without its metadata, for when Pillow refuses good pixels on account of that."""

import re
import zlib
from typing import IO, NamedTuple

from handful.data.formats import has_signature

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
PNG_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
JPEG_METADATA = (*range(0xE0, 0xEE), 0xEF, 0xFE)  # not 0xEE, which gives the colour space
JPEG_SCAN = 0xDA


class Stripped(NamedTuple):
    picture: bytes
    exif: bytes = b""
    """Kept apart, as it may still give the orientation."""


def without_metadata(file: IO[bytes]) -> Stripped | None:
    """None for the formats whose metadata Pillow does not read along with the pixels."""
    for signature, strip in (PNG, _strip_png), (JPEG, _strip_jpeg):
        if has_signature(file, signature):
            file.seek(len(signature))
            return strip(file)
    if has_signature(file, b"ftypavi", at=4):
        # The item's type is all that marks it, and renaming it moves no offset.
        file.seek(0)
        return Stripped(re.sub(rb"(?s)(infe.{8})Exif", rb"\1skip", file.read()))
    return None


def _strip_png(file: IO[bytes]) -> Stripped:
    kept, exif = [PNG], b""
    while (head := file.read(8))[4:].isalpha():
        kind, data, checksum = head[4:], file.read(int.from_bytes(head[:4])), file.read(4)
        if kind in PNG_PIXEL_CHUNKS:
            kept += head, data, checksum
        elif kind == b"eXIf" and zlib.crc32(kind + data) == int.from_bytes(checksum):
            exif = data
    return Stripped(b"".join(kept), exif)


def _strip_jpeg(file: IO[bytes]) -> Stripped:
    kept, exif = [JPEG], b""
    while len(head := file.read(4)) == 4 and head[0] == 0xFF and head[1] != JPEG_SCAN:
        data = file.read(max(0, int.from_bytes(head[2:]) - 2))
        if head[1] not in JPEG_METADATA:
            kept += head, data
        elif data.startswith(b"Exif"):
            exif = data
    return Stripped(b"".join([*kept, head, file.read()]), exif)
