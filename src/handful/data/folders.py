"""The one folder reader: which files are photos, and which class each belongs to."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from io import IOBase
from itertools import chain
from pathlib import Path

import numpy as np
from PIL.Image import Image

from handful.data.images import SUFFIXES, Photo, is_image
from handful.errors import HandfulError, some

log = logging.getLogger(__name__)

CLUTTER = {"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}
# Most raw files pass for TIFF, but would give only their thumbnail.
UNSUPPORTED = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2", ".jxl"}
SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}


def class_name(text: str) -> str:
    """One spelling for names that look alike, as macOS and Linux store accents differently."""
    return unicodedata.normalize("NFC", text)


def expand(photos: Photo | Iterable[Photo]) -> Iterator[Photo]:
    """Each photo that is given, and each one at any depth in a folder that is given."""
    for photo in as_photos(photos):
        if isinstance(photo, str | Path) and Path(photo).is_dir():
            found = photos_in(Path(photo))
            if not (first := next(found, None)):
                raise HandfulError(f"{photo} holds no photos")
            yield from chain([first], found)
        else:
            yield photo


def as_photos(photos: Photo | Iterable[Photo]) -> Iterable[Photo]:
    """One photo as a list of one. An array of more than a picture's axes is a batch."""
    if isinstance(photos, np.ndarray) and photos.dtype.kind in "biuf":
        single = photos.ndim < 3 or (photos.ndim == 3 and min(photos.shape[::2]) <= 4)
        return [photos] if single else list(photos)
    if isinstance(photos, str | Path | Image | bytes | IOBase) or not isinstance(photos, Iterable):
        return [photos]
    return photos


def read_classes(folder: Path, at_least: int = 2) -> dict[str, list[Path]]:
    """The photos of each class in a folder of class folders, sorted by name."""
    subfolders, loose = contents(folder)
    refuse_splits(folder)
    if loose and subfolders:
        raise HandfulError(f"{folder} has photos outside any class folder: {some(loose)}")
    if not subfolders:
        raise HandfulError(f"{folder} has no class folders; put each class's photos in a subfolder")
    if len(subfolders) == 1:
        inner_folders, inner_photos = contents(subfolders[0])
        if inner_folders and not inner_photos:
            raise HandfulError(f"{folder} only wraps another folder; pass {subfolders[0]}")

    classes: dict[str, list[Path]] = {}
    for subfolder in subfolders:
        classes.setdefault(class_name(subfolder.name), []).extend(photos_in(subfolder))
    if empty := [name for name, photos in classes.items() if not photos]:
        raise HandfulError(f"in {folder}, these classes have no photos: {some(empty)}")
    if len(classes) < at_least:
        raise HandfulError(f"{folder} has only the class {some(classes)}; it needs {at_least}")
    return dict(sorted(classes.items()))


def refuse_splits(folder: Path) -> None:
    if splits := find_splits(folder):
        inner = splits.get("train") or next(iter(splits.values()))
        raise HandfulError(f"{folder} holds splits, not classes; pass one of them, such as {inner}")


def find_splits(folder: Path) -> dict[str, Path]:
    """The train, val and test folders inside `folder`; none if its subfolders are classes."""
    subfolders = {path.name.lower(): path for path in contents(folder)[0]}
    splits = {
        split: subfolders[name]
        for split, names in SPLIT_NAMES.items()
        for name in names
        if name in subfolders
    }
    # Beside `bus` and `car`, a folder of photos called `train` is a class.
    if len(splits) < len(subfolders) and all(
        photos or not folders for folders, photos in map(contents, splits.values())
    ):
        return {}
    return splits


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """The subfolders and the photos directly inside a folder."""
    if not folder.is_dir():
        raise HandfulError(f"{folder} is not a folder")
    subfolders, photos = [], []
    for entry in sorted(os.scandir(folder), key=lambda entry: class_name(entry.name)):
        if entry.name.startswith(".") or entry.name in CLUTTER:
            continue
        path = folder / entry.name
        if entry.is_dir():
            subfolders.append(path)
        elif entry.is_file():
            if path.suffix.lower() in UNSUPPORTED:
                _mention_unread(path.suffix.lower())
            elif is_image(path):
                photos.append(path)
        elif entry.is_symlink() and path.suffix.lower() in SUFFIXES:
            photos.append(path)  # a dead link, which is reported when it is read
    return subfolders, photos


@cache
def _mention_unread(suffix: str) -> None:
    log.warning("Ignoring %s files, which cannot be read; export them as JPEG to use them", suffix)


def photos_in(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if folder.resolve() in ancestors:  # a link back up the tree
        return
    subfolders, photos = contents(folder)
    yield from photos
    for subfolder in subfolders:
        yield from photos_in(subfolder, ancestors | {folder.resolve()})
