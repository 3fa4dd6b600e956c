"""Add, file, remove and bring back photos. None is ever overwritten or deleted."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from handful.data.formats import UNSUPPORTED, not_read
from handful.data.images import digest, read_image
from handful.data.names import class_name, portable
from handful.errors import HandfulError, UnreadableImageError
from handful.storage import replacing
from handful.workspace import class_edits
from handful.workspace.folder import Folder
from handful.workspace.history import Edit, free_name
from handful.workspace.index import Entry
from handful.workspace.layout import UNSORTED
from handful.workspace.names import checked_file_name


def add(
    folder: Folder, photo: Path, name: str, label: str | None, edit_id: str | None = None
) -> tuple[Entry, bool]:
    """Copy a photo in, unless the folder has it. Gives its entry, and whether anything changed.

    Once this returns, the photo is on disk.
    """
    name = portable(checked_file_name(name))
    if (suffix := Path(name).suffix.lower()) in UNSUPPORTED:
        raise HandfulError(not_read(suffix))
    read_image(photo, 8)
    with folder.editing(edit_id) as edit:
        place = _place(folder, label)
        if not (entry := _copy_of(folder, photo)):
            edit.make_folder(place)
            with replacing(target := free_name(place / name)) as scratch:
                shutil.copyfile(photo, scratch)
            edit.on_undo_move(target, folder.aside(target))
            entry = folder.index.added(target)
        elif entry.label is None and label is not None:
            _move(folder, edit, entry, place)
        if label is not None and folder.index.find(entry.id).label == class_name(place.name):
            folder.unchecked.change(edit, _forgotten(folder, [entry]))
        return folder.index.find(entry.id), bool(edit.reversals)


def file(
    folder: Folder,
    labels: Mapping[str, str | None],
    wrong: Mapping[str, str] = {},
    *,
    create: bool = False,
) -> Edit:
    """Do as a user says who has looked at these photos.

    Args:
        folder: Where they are.
        labels: The class of each photo, by id, or None to leave it unsorted. To name the class
            that a photo is in confirms it.
        wrong: A class that each of some other photos is not of. They become unsorted.
        create: Whether a class may be new.
    """
    with folder.editing() as edit:
        places = {
            name: class_edits.ensure(folder, edit, name)
            if create and name
            else _place(folder, name)
            for name in {*labels.values(), *wrong.values()}
        }
        names = {name: name and class_name(place.name) for name, place in places.items()}
        filed = [(folder.index.find(id), name) for id, name in labels.items()]
        refused = [(folder.index.find(id), name) for id, name in wrong.items()]

        verdicts = {}
        for entry, name in filed:
            if entry.label != names[name] or entry.removed:
                _move(folder, edit, entry, places[name])
            elif entry.label and not folder.listing.is_unchecked(entry):
                verdicts[entry.id] = entry.label, True
        for entry, name in refused:
            verdicts[entry.id] = class_name(places[name].name), False
            if entry.label == names[name]:
                _move(folder, edit, entry, _place(folder, None))
        folder.unchecked.change(edit, _forgotten(folder, [entry for entry, _ in filed]))
        _note(folder, edit, verdicts)
        classes = {names[name] for _, name in filed}
        edit.description = _filing([entry for entry, _ in filed], classes, len(wrong))
    return edit


def file_unchecked(folder: Folder, labels: Mapping[str, str]) -> Edit:
    """File photos on the model's word alone, and record them as such."""
    with folder.editing() as edit:
        places = {name: _place(folder, name) for name in set(labels.values())}
        moves = [(folder.index.find(id), places[name]) for id, name in labels.items()]
        moves = [(entry, place) for entry, place in moves if not (entry.label or entry.removed)]
        record = {folder.index.digest(entry): place.name for entry, place in moves}
        folder.unchecked.change(edit, record)
        for entry, place in moves:
            _move(folder, edit, entry, place)
        edit.description = f"Sorted {_counted([entry for entry, _ in moves])}, unchecked"
    return edit


def remove(folder: Folder, ids: Collection[str]) -> Edit:
    with folder.editing() as edit:
        entries = [entry for entry in map(folder.index.find, set(ids)) if not entry.removed]
        for entry in entries:
            _move(folder, edit, entry, folder.aside(entry.path.parent))
        edit.description = f"Removed {_counted(entries)}"
    return edit


def restore(folder: Folder, ids: Collection[str]) -> Edit:
    """Put photos back where they were removed from."""
    with folder.editing() as edit:
        entries = [entry for entry in map(folder.index.find, set(ids)) if entry.removed]
        for entry in entries:
            _move(folder, edit, entry, class_edits.home_of(folder, entry.path).parent)
        edit.description = f"Put back {_counted(entries)}"
    return edit


def _place(folder: Folder, label: str | None) -> Path:
    return folder.root / UNSORTED if label is None else class_edits.class_folder(folder, label)


def _move(folder: Folder, edit: Edit, entry: Entry, place: Path) -> None:
    edit.move(entry.path, place / entry.path.name)
    if entry.label is None:  # `handful fit` would take an emptied `DCIM` for a class
        emptied = entry.path.parent
        while emptied != folder.root and edit.remove_if_empty(emptied):
            emptied = emptied.parent


def _copy_of(folder: Folder, photo: Path) -> Entry | None:
    size, content = photo.stat().st_size, digest(photo)
    for entry in [*folder.listing.filed, *folder.listing.unsorted]:
        with suppress(UnreadableImageError):
            if entry.stamp.size == size and digest(entry.path) == content:
                return entry
    return None


def _digest(folder: Folder, id: str) -> str | None:
    with suppress(UnreadableImageError):  # a dead link can be filed too
        return folder.index.digest(folder.index.find(id))
    return None


def _forgotten(folder: Folder, entries: Sequence[Entry]) -> dict[str, str | None]:
    """The change that takes these photos out of the record of unchecked ones."""
    digests = (_digest(folder, entry.id) for entry in entries) if folder.unchecked.values else ()
    return dict.fromkeys(filter(None, digests))


def _note(folder: Folder, edit: Edit, verdicts: Mapping[str, tuple[str, bool]]) -> None:
    changes = {
        key: folder.verdicts.values.get(key, {}) | {label: right}
        for id, (label, right) in verdicts.items()
        if (key := _digest(folder, id))
    }
    folder.verdicts.change(edit, changes)


def _filing(entries: Sequence[Entry], labels: set[str | None], wrong: int) -> str:
    if not entries:
        return f"Marked {wrong} as wrong"
    if len(labels) > 1:
        return f"Filed {_counted(entries)} in {len(labels)} classes"
    if (label := labels.pop()) is None:
        return f"Unsorted {_counted(entries)}"
    confirmed = all(entry.label == label for entry in entries)
    return f"{'Confirmed' if confirmed else 'Filed'} {_counted(entries)} as {label}"


def _counted(entries: Sequence[Entry]) -> str:
    return entries[0].path.name if len(entries) == 1 else f"{len(entries):,} photos"
