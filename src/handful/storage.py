"""Files that survive a kill, a full disk and a second process."""

import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from handful.errors import HandfulError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once the block has written all of it."""
    path = path.resolve()  # write through a symbolic link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def require_writable(path: Path, kind: str, is_ours: Callable[[bytes], bool]) -> None:
    """Refuse a path that holds anything but an earlier output, known by its first bytes."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(256)
        if not start or is_ours(start):
            return
    if path.exists():
        raise HandfulError(f"{path} exists and is not {kind}; choose another output")
    require_writable_folder(path.parent)


def require_writable_folder(path: Path) -> None:
    """The folder need not exist yet."""
    folder = next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise HandfulError(f"cannot write in {path}: {folder} is not a writable folder")


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse to go on while another command is changing `path`."""
    from filelock import FileLock, Timeout  # slow to import, and predicting takes no lock

    name = f"handful-{fingerprint(Path.home(), path.resolve())}.lock"  # each user has their own
    lock = FileLock(Path(tempfile.gettempdir(), name), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise HandfulError(
            f"another command is writing {path}; wait for it to finish, or stop it"
        ) from None
    try:
        yield
    finally:
        lock.release()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def file_path(given: str | Path) -> Path:
    """`Path` alone would drop the slash that shows that a folder was meant."""
    if str(given).endswith(("/", os.sep)):
        raise HandfulError(f"{given} is a folder; give the name of the file to write")
    return Path(given)
