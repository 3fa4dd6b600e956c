"""The one folder reader: which files are photos, and which class each belongs to."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

from handful.data.containers import Photos, as_photos
from handful.data.files import Kind, entries, in_zip, is_folder
from handful.data.formats import HEAT_MAP_SUFFIX, SUFFIXES, is_image, not_read, unread_format
from handful.data.images import Photo
from handful.data.names import class_name, composed
from handful.data.unchecked import PLANS, SET_APART, only_checked
from handful.data.zips import is_zip
from handful.errors import HandfulError, some

log = logging.getLogger(__name__)

SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}


def expand(photos: Photos) -> Iterator[Photo]:
    """Each photo that is given, and each one at any depth in a folder or zip that is given."""
    for photo in as_photos(photos):
        if isinstance(photo, str | Path) and is_folder(Path(photo)):
            found = every_photo_in(Path(photo))
            if not (first := next(found, None)):
                raise HandfulError(f"{photo} holds no photos")
            yield from chain([first], found)
        else:
            yield photo


def read_classes(folder: Path, at_least: int = 2) -> dict[str, list[Path]]:
    """The photos of each class in a folder or zip of class folders, sorted by name.

    Where one class is enough, as in scoring or updating a model, an empty class is passed over.
    """
    listing = _list(folder)
    subfolders = listing.folders or listing.zips
    subfolders = [each for each in subfolders if each.name not in SET_APART.values()]
    if listing.dead_links:
        raise HandfulError(f"these links lead nowhere: {some(listing.dead_links)}")
    refuse_splits(folder)
    if listing.photos and listing.folders:
        raise HandfulError(f"{folder} has photos outside any class folder: {some(listing.photos)}")
    if listing.photos or not subfolders:
        raise HandfulError(
            f"{folder} has no class folders; put each class's photos in a subfolder, "
            "or give a table of labels"
        )
    if len(subfolders) == 1 and (inner := _list(subfolders[0])).folders:
        if in_zip(folder) and (not inner.photos or subfolders[0].name == folder.stem):
            return read_classes(subfolders[0], at_least)  # the folder that the zip was made of
        if not inner.photos:
            raise HandfulError(f"{folder} only wraps another folder; pass {subfolders[0]}")
    if listing.folders:
        _mention_zips(listing)  # beside class folders, a zip is more often a backup than a class

    classes: dict[str, list[Path]] = {}
    for subfolder in subfolders:
        name = class_name(subfolder.name if listing.folders else subfolder.stem)
        classes.setdefault(name, []).extend(every_photo_in(subfolder))
    filled = {name: photos for name, photos in classes.items() if photos}
    if (empty := sorted(classes.keys() - filled)) and (at_least > 1 or not filled):
        raise HandfulError(f"in {folder}, these classes have no photos: {some(empty)}")
    if len(classes) < at_least:
        raise HandfulError(f"{folder} has only the class {some(classes)}; it needs {at_least}")
    return only_checked(dict(sorted(filled.items())), folder)


def refuse_splits(folder: Path) -> None:
    if splits := find_splits(folder):
        inner = splits.get("train") or next(iter(splits.values()))
        raise HandfulError(f"{folder} holds splits, not classes; pass one of them, such as {inner}")


def find_splits(folder: Path) -> dict[str, Path]:
    """The train, val and test folders inside `folder`; none if its subfolders are classes."""
    subfolders = {path.name.lower(): path for path in _list(folder).folders}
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
    listing = _list(folder)
    return listing.folders, listing.photos


def photos_in(folder: Path) -> Iterator[Path]:
    """The photos at any depth in a folder, for a caller that may move them: none in its zips."""
    for listing in _walk(folder):
        _mention_zips(listing)
        yield from listing.photos


def every_photo_in(folder: Path) -> Iterator[Path]:
    """With those in its zips too, and the dead links, which are named when they are read."""
    for listing in _walk(folder):
        yield from listing.photos + listing.dead_links
        for archive in listing.zips:
            try:
                yield from every_photo_in(archive)
            except HandfulError:
                yield archive  # reading it gives the reason, and spares the other photos


@dataclass
class _Listing:
    folders: list[Path] = field(default_factory=list)
    photos: list[Path] = field(default_factory=list)
    zips: list[Path] = field(default_factory=list)
    dead_links: list[Path] = field(default_factory=list)
    """Those that may have led to a folder."""


def _walk(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[_Listing]:
    yield (listing := _list(folder))
    ancestors |= {folder.resolve()}
    for subfolder in listing.folders:
        if (subfolder / PLANS).is_dir():
            _mention(f"{subfolder} is the output of `handful sort`")
        elif subfolder.resolve() not in ancestors:  # or it is a link back up the tree
            yield from _walk(subfolder, ancestors)


def _list(folder: Path) -> _Listing:
    listing, kinds = _Listing(), entries(folder)
    for name in sorted(kinds, key=lambda name: (composed(name), name)):
        path = folder / name
        if kinds[name] is Kind.FOLDER:
            listing.folders.append(path)
        elif kinds[name] is Kind.DEAD_LINK and path.suffix.lower() not in SUFFIXES:
            if not path.suffix[1:].isalpha():
                listing.dead_links.append(path)
        elif is_zip(path):
            listing.zips.append(path)
        elif name.endswith(HEAT_MAP_SUFFIX):
            _mention(f"those named *{HEAT_MAP_SUFFIX} are heat maps, not photos")
        elif is_image(path):
            listing.photos.append(path)
        elif unread := unread_format(path):
            _mention(not_read(unread))
    return listing


def _mention_zips(listing: _Listing) -> None:
    for archive in listing.zips:
        _mention(f"{archive} is not read here; unpack it to use its photos")


@cache
def _mention(reason: str) -> None:
    log.warning("Ignoring some files: %s", reason)
