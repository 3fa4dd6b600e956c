"""Which of a folder's photos are in a class, which are still to be sorted, and which removed."""

import re
from pathlib import Path

from handful.data.files import Kind, entries
from handful.data.folders import contents, find_splits, photos_in, refuse_splits
from handful.data.names import class_name
from handful.data.unchecked import SET_APART

# Hidden, so that `handful fit` takes neither for a class.
UNSORTED, REMOVED = ".unsorted", ".removed"
CAMERA_FOLDER = re.compile(
    r"DCIM|[1-9]\d\d(ANDRO|APPLE|CANON|GOPRO|MEDIA|MSDCF|NIKON|OLYMP|RICOH|_FUJI|_PANA)"
)


def holds_unsorted(folder_name: str) -> bool:
    reserved = folder_name == UNSORTED or folder_name in SET_APART.values()
    return reserved or bool(CAMERA_FOLDER.fullmatch(folder_name))


def label_of(parts: tuple[str, ...]) -> str | None:
    """The class of the photo at this path within the folder."""
    if len(parts) == 1 or parts[0] == REMOVED or holds_unsorted(parts[0]):
        return None
    return class_name(parts[0])


def class_folders(root: Path) -> dict[str, Path]:
    names = sorted(name for name, kind in entries(root).items() if kind is Kind.FOLDER)
    return {class_name(name): root / name for name in names if not holds_unsorted(name)}


def every_photo(root: Path) -> list[Path]:
    hidden = [root / UNSORTED, root / REMOVED, root / REMOVED / UNSORTED]
    return [path for folder in (root, *hidden) if folder.is_dir() for path in photos_in(folder)]


def refuse_data_set(root: Path) -> None:
    """Refuse `train` and `test` folders of classes. One that holds only photos is a class."""
    if any(contents(split)[0] for split in find_splits(root).values()):
        refuse_splits(root)
