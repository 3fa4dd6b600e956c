"""Results that can be computed again, kept on disk within a size limit.

Each entry is one file that ends with a checksum. A damaged entry counts as missing, and one that
cannot be written is done without, so the cache can slow a command down but never change it.
"""

import mmap
import os
import re
import uuid
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from platformdirs import user_cache_path

from handful.errors import HandfulError
from handful.storage import fingerprint

Kind: TypeAlias = Literal["features", "graphs", "journals", "photos", "pixels"]

DEFAULT_GIGABYTES = 8
CHECKSUM_BYTES = 4
BLOCK_BYTES = 4096  # what even the smallest file takes on most disks
PRUNINGS_PER_FILL = 20
OURS = re.compile(r"[0-9a-f]{32}(\.partial)?")


def folder() -> Path:
    return Path(os.environ.get("HANDFUL_CACHE") or user_cache_path("handful"))


def entry(kind: Kind, *key: object) -> Path:
    """Where the cache keeps the one result that depends on exactly the things in `key`."""
    return folder() / kind / fingerprint(*key)


def remembered(path: Path, compute: Callable[[], bytes]) -> bytes:
    if (content := read(path)) is None:
        write(path, content := compute())
    return content


def mapped(path: Path, chunks: Iterable[bytes]) -> memoryview:
    """An entry that may not fit in memory. Only if it is missing are the lazy `chunks` consumed."""
    if (content := _map(path)) is None:
        try:
            _write(path, chunks)
        except OSError as error:
            raise HandfulError(
                f"cannot write to the cache in {folder()} ({error.strerror}); "
                "set HANDFUL_CACHE to another folder"
            ) from error
        content = _map(path)
    assert content is not None
    return content


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        if (content := _verified(path, memoryview(path.read_bytes()))) is not None:
            return bytes(content)
    return None


def write(path: Path, content: bytes) -> None:
    with suppress(OSError):
        _write(path, [content])


def prune(sparing: Path | None = None) -> None:
    """Delete the entries that have gone unused the longest, until the rest fit the limit."""
    entries = []
    for kind in get_args(Kind):
        for path in (folder() / kind).glob("*"):
            with suppress(OSError):  # another command is pruning too
                if OURS.fullmatch(path.name):  # HANDFUL_CACHE may hold other things
                    status = path.stat()
                    entries.append((status.st_mtime, max(status.st_size, BLOCK_BYTES), path))
    excess = sum(size for _, size, _ in entries) - _limit()
    for _, size, path in sorted(entries):
        if excess > 0 and path != sparing:
            with suppress(OSError):
                path.unlink()
            excess -= size


def _map(path: Path) -> memoryview | None:
    with suppress(OSError, ValueError), path.open("rb") as file:  # an empty file cannot be mapped
        return _verified(path, memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))
    return None


def _verified(path: Path, stored: memoryview) -> memoryview | None:
    content, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
    if zlib.crc32(content, _seed(path)).to_bytes(CHECKSUM_BYTES) != checksum:
        return None
    with suppress(OSError):
        os.utime(path)  # marks it as used
    return content


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch, checksum = path.with_name(f"{uuid.uuid4().hex}.partial"), _seed(path)
    try:
        with scratch.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                checksum = zlib.crc32(chunk, checksum)
            file.write(checksum.to_bytes(CHECKSUM_BYTES))
            size = max(file.tell(), BLOCK_BYTES)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    # Pruning lists every entry, so a write does it only by a chance in proportion to its size.
    if checksum / 2**32 * _limit() < size * PRUNINGS_PER_FILL:
        prune(sparing=path)


def _seed(path: Path) -> int:
    """Ties a checksum to its entry, so that zeros, or another entry's bytes, do not pass."""
    return zlib.crc32(path.name.encode())


def _limit() -> float:
    text = os.environ.get("HANDFUL_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return float(text) * 10**9
    except ValueError:
        raise HandfulError(f"HANDFUL_CACHE_GB must be a number, not '{text}'") from None
