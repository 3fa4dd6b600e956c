"""Files and folders by their paths, whether they are on disk or inside a zip."""

import os
from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path, PurePosixPath
from typing import IO

from handful.data.zips import is_zip, locate
from handful.errors import HandfulError

CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    DEAD_LINK = auto()


def open_file(path: str | Path) -> IO[bytes]:
    """The bytes of any photo that a folder or a zip lists. Threads may call it at once."""
    if found := locate(Path(path)):
        archive, parts = found
        return archive.open(parts)
    return Path(path).open("rb")


def path_within(photo: Path, pile: Path) -> PurePosixPath:
    """Where a photo lies in a folder or zip, not counting the folder that a zip was made of."""
    parts = photo.relative_to(pile).parts
    if (found := locate(pile)) and not found[1] and len(parts) > 1:
        wrapped = len(_visible(found[0].folders[()])) == 1
        return PurePosixPath(*parts[1:] if wrapped else parts)
    return PurePosixPath(*parts)


def in_zip(path: Path) -> bool:
    """Whether a path is a zip or leads into one, so that it can be read but not moved."""
    return locate(path) is not None


def is_folder(path: Path) -> bool:
    if is_zip(path) or os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises on a long name)
        return True
    found = locate(path)
    return found is not None and found[1] in found[0].folders


def entries(folder: Path) -> dict[str, Kind]:
    """What a folder holds, less what is hidden and what systems leave behind."""
    if not is_folder(folder):
        raise HandfulError(f"{folder} is not a folder or a zip")
    if found := locate(folder):
        archive, parts = found
        return {
            name: Kind.FOLDER if (*parts, name) in archive.folders else Kind.FILE
            for name in _visible(archive.folders[parts])
        }
    try:
        kinds = {entry.name: _kind(entry) for entry in os.scandir(folder)}
    except OSError as error:
        raise HandfulError(f"cannot read {folder}: {error.strerror}") from error
    return {name: kind for name in _visible(kinds) if (kind := kinds[name])}


def _kind(entry: os.DirEntry[str]) -> Kind | None:
    if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110
        return Kind.DEAD_LINK
    if entry.is_dir():
        return Kind.FOLDER
    return Kind.FILE if entry.is_file() else None  # opening a pipe would wait for ever


def _visible(names: Collection[str]) -> list[str]:
    return [name for name in names if not name.startswith(".") and name not in CLUTTER]
