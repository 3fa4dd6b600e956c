"""Put a file in its place, so that a kill at any moment loses nothing and overwrites nothing."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from handful.data.files import in_zip, open_file
from handful.data.images import digest
from handful.errors import HandfulError
from handful.storage import fingerprint


def numbered(path: Path) -> Iterator[Path]:
    """`cat.jpg`, `cat (2).jpg`, and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem} ({number})") for number in count(2))


def place(source: Path, target: Path, *, move: bool) -> None:
    """It can be repeated. A photo in a zip is copied, even to move it."""
    move = move and not in_zip(source)
    if os.path.lexists(target):
        if target.resolve() == source.resolve():
            return
        if digest(target) != digest(source):
            raise HandfulError(f"{source}: another file is now at {target}")
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        # A relative link would lead nowhere from its new folder.
        if move and not source.is_symlink() and _renamed(source, target):
            return
        _copy(source, target)
    if move:
        with target.open("rb" if os.name == "posix" else "r+b") as file:
            os.fsync(file.fileno())
        source.unlink()


def _renamed(source: Path, target: Path) -> bool:
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _copy(source: Path, target: Path) -> None:
    scratch = target.with_name(f".{fingerprint(target.name)}.partial")  # a repeat takes it over
    try:
        scratch.unlink(missing_ok=True)
        with open_file(source) as original, scratch.open("wb") as copy:
            shutil.copyfileobj(original, copy)
        with suppress(OSError):  # a zip's member has none, and some disks take none
            shutil.copystat(source, scratch)
        scratch.rename(target)
    finally:
        scratch.unlink(missing_ok=True)
