"""Pair each photo with its label and its group, whichever way they were given."""

import os
from collections.abc import Collection, Iterable, Mapping, Set
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from handful.data.containers import Photos, as_photos, holds_pixels
from handful.data.files import is_folder
from handful.data.folders import every_photo_in, expand, read_classes
from handful.data.frames import is_frame, read_frame
from handful.data.label_tables import Entry, as_table, labelled_rows
from handful.data.matching import PhotoIndex
from handful.data.names import cell_text, label_text
from handful.data.spreadsheets import TABLE_SUFFIXES
from handful.data.tables import find_groups, looks_like_photo
from handful.errors import HandfulError

Labels: TypeAlias = Iterable[object] | Mapping[Any, object] | str | Path
"""One for each photo, in order; a table's path, a data frame or `{file: label}`; or a column."""
Groups: TypeAlias = Labels
"""In the same forms. A photo with no group stands alone."""


def pair(
    photos: Photos, labels: Labels | None, groups: Groups | None, at_least: int
) -> list[Entry]:
    if isinstance(photos, Mapping) and labels is None and _is_by_class(photos):
        return _by_class(photos, groups)
    if is_frame(photos) and not is_in_order(labels):
        return _from_frame(photos, labels, groups)
    if labels is not None and is_in_order(labels, photos):
        return _in_order(photos, labels, groups)

    folder = Path(photos) if isinstance(photos, str | Path) else None
    if folder and folder.suffix.lower() in TABLE_SUFFIXES and not is_folder(folder):
        raise HandfulError(f"{folder} is a table; give the photos' folder, and it as the labels")
    if labels is not None:
        index = PhotoIndex(every_photo_in(folder) if folder else _files(photos), folder)
        table = as_table(labels, index)
        if isinstance(groups, str) and Path(groups).suffix.lower() not in TABLE_SUFFIXES:
            return labelled_rows(table, index, groups=groups)
        entries = labelled_rows(table, index)
        return entries if groups is None else _grouped(entries, groups, index)
    if isinstance(photos, Mapping):
        entries = labelled_rows(as_table(photos, None), None)
    elif folder:
        entries = [
            Entry(photo, label_text(name), folder=folder)
            for name, members in read_classes(folder, at_least).items()
            for photo in members
        ]
    else:
        raise HandfulError("give a label for each photo, or a folder of class folders")
    return entries if groups is None else _grouped(entries, groups)


def _by_class(classes: Mapping[Any, Photos], groups: Groups | None) -> list[Entry]:
    pairs = [(photo, label) for label, photos in classes.items() for photo in as_photos(photos)]
    return _in_order([photo for photo, _ in pairs], [label for _, label in pairs], groups)


def _is_by_class(photos: Mapping[Any, Any]) -> bool:
    """Whether it is `{class: photos}`, and not `{file: label}`."""
    return not any(
        looks_like_photo(key) or is_frame(value) or (np.isscalar(value) and not _is_file(value))
        for key, value in photos.items()
    )


def _is_file(value: object) -> bool:
    return isinstance(value, bytes) or looks_like_photo(value) or os.path.lexists(str(value))


def is_in_order(values: object, photos: Photos = ()) -> bool:
    """Whether labels or groups go with the photos by position, and do not name them."""
    if values is None or isinstance(values, str | Path | Mapping):
        return False
    if hasattr(values, "items"):  # pandas, whose index may name the files
        if isinstance(photos, str | Path) and is_folder(Path(photos)):
            return False
        listed = photos if isinstance(photos, Collection) and not is_frame(photos) else ()
        named = {str(name) for name, _ in values.items() if looks_like_photo(name)}
        if named and named == {str(each) for each in listed if isinstance(each, str | Path)}:
            return False
    return not is_frame(values) or getattr(values, "shape", ())[1:] == (1,)


def values_of(column: Any) -> list[object]:
    """The items of a sequence, a tensor or a data frame of one column."""
    if is_frame(column):
        return read_frame(column).column(-1)
    if not isinstance(column, Iterable) or getattr(column, "ndim", 1) == 0:
        raise HandfulError(f"give one label or group for each photo, not just {column!r}")
    return list(column)


def _from_frame(frame: object, labels: Labels | None, groups: Groups | None) -> list[Entry]:
    table = read_frame(frame)
    if not isinstance(labels, str | None):
        raise HandfulError(f"with {table.name} as the photos, name its column of labels")
    if is_in_order(groups):
        table = table.with_column("given groups", _one_each(groups, len(table.rows), "groups"))
        groups = "given groups"
    if isinstance(groups, str | None):
        return labelled_rows(table, None, labels, groups)
    return _grouped(labelled_rows(table, None, labels), groups)


def _in_order(photos: Any, labels: Labels, groups: Groups | None) -> list[Entry]:
    if isinstance(photos, Set) or isinstance(labels, Set):
        raise HandfulError("a set has no order to pair labels by; give a list")
    names = list(map(label_text, values_of(labels)))
    if names[1:] and isinstance(photos, str | Path) and is_folder(Path(photos)):
        raise HandfulError("a folder's photos have no order; give a table or {file: label}")
    if holds_pixels(photos) and photos.ndim == 3 and len(photos) == len(names):
        photos = list(photos)  # the labels settle whether [3, H, W] is one photo or three
    sources = list(as_photos(photos))
    _one_each(names, len(sources), "labels")
    if is_frame(photos) and isinstance(groups, str | None):
        table = read_frame(photos)
        column = find_groups(table) if groups is None else table.index_of(groups)
        groups = None if column is None else table.column(column)

    cells = _one_each(groups, len(names), "groups") if is_in_order(groups) else [None] * len(names)
    entries = []
    for source, name, group in zip(sources, names, map(cell_text, cells), strict=True):
        if isinstance(source, str | Path) and is_folder(folder := Path(source)):
            entries += [Entry(photo, name, group, folder) for photo in expand(folder)]
        else:
            entries.append(Entry(source, name, group))
    return entries if groups is None or is_in_order(groups) else _grouped(entries, groups)


def _one_each(column: object, photos: int, what: str) -> list[object]:
    if len(values := values_of(column)) != photos:
        raise HandfulError(f"there are {photos} photos but {len(values)} {what}")
    return values


def _grouped(entries: list[Entry], groups: Groups, index: PhotoIndex | None = None) -> list[Entry]:
    """Look each photo's group up in a table or a mapping."""
    if is_in_order(groups):
        raise HandfulError("these photos have no order, so give their groups as {file: group}")
    files = _files([entry.photo for entry in entries])
    one_folder = len({entry.folder for entry in entries}) == 1
    index = index or PhotoIndex(files, entries[0].folder if one_folder else None)
    table = as_table(groups, index)
    column = find_groups(table)
    rows = labelled_rows(table, index, None if column is None else table.headings[column])
    found = {row.photo: row.label for row in rows}
    return [
        entry._replace(group=found.get(file)) for entry, file in zip(entries, files, strict=True)
    ]


def _files(photos: Photos) -> list[Path]:
    files = []
    for photo in expand(photos):
        if not isinstance(photo, str | Path):
            raise HandfulError("photos in memory have no names, so give their labels in order")
        files.append(Path(photo))
    return files
