"""Edit a folder of class folders. No photo is ever overwritten or deleted."""

import filecmp
import os
import shutil
import threading
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handful.data.folders import (
    CLUTTER,
    UNSUPPORTED,
    class_name,
    contents,
    find_splits,
    photos_in,
    refuse_splits,
)
from handful.errors import HandfulError, NotFoundError
from handful.storage import fingerprint, replacing
from handful.workspace.history import History, move_beside, numbered

# Hidden, so that `handful fit` takes neither for a class.
UNSORTED, REMOVED = ".unsorted", ".removed"
MAX_NAME_BYTES = 240


@dataclass(frozen=True)
class Entry:
    id: str
    """Changes when the file moves or is rewritten. Requests name photos by this, not by path."""
    path: Path
    name: str
    """Its path within the folder."""
    label: str | None
    arrived: int


@dataclass(frozen=True)
class Listing:
    classes: dict[str, list[Entry]]
    unsorted: list[Entry]
    removed: list[Entry]

    @property
    def labelled(self) -> list[Entry]:
        return [entry for entries in self.classes.values() for entry in entries]


class Folder:
    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        if any(contents(split)[0] for split in find_splits(root).values()):  # else it is a class
            refuse_splits(root)
        self.root, self.history = root, History()
        self._lock = threading.RLock()
        self._entries: dict[str, Entry] = {}

    def listing(self) -> Listing:
        """What is on disk now. Photos that lie outside any class count as unsorted."""
        with self._lock:
            subfolders, loose = contents(self.root)
            classes: dict[str, list[Entry]] = {}
            for subfolder in subfolders:
                label = class_name(subfolder.name)
                classes.setdefault(label, []).extend(self._seen(photos_in(subfolder), label))
            if (self.root / UNSORTED).is_dir():
                loose += photos_in(self.root / UNSORTED)
            aside = [path for path in _files_in(self.root / REMOVED) if path.name[0] != "."]
            listing = Listing(classes, self._seen(loose), self._seen(aside))
            everything = (*listing.labelled, *listing.unsorted, *listing.removed)
            self._entries = {entry.id: entry for entry in everything}
            return listing

    def find(self, id: str) -> Entry:
        entry = self._entries.get(id)
        if not (entry and os.path.lexists(entry.path)):
            raise NotFoundError("that photo is no longer there")
        return entry

    def create_class(self, name: str) -> None:
        with self._lock:
            path = self._unused_class(name)
            self.history.begin(f"Created {path.name}").make_folder(path)

    def rename_class(self, old: str, new: str) -> None:
        with self._lock:
            source = self._class_folder(old)
            target = self._unused_class(new, besides=source)
            step = self.history.begin(f"Renamed {old} to {target.name}")
            source.rename(target)
            step.reversals.append(lambda: source.exists() or target.rename(source))
            for path in _files_in(self._aside(source)):  # so that they return to this class
                step.move(path, self._aside(target) / path.relative_to(self._aside(source)))

    def remove_class(self, name: str) -> None:
        """Move its photos aside, and any other files with them."""
        with self._lock:
            source = self._class_folder(name)
            if source.is_symlink():
                raise HandfulError(f"'{name}' links to another folder; remove the link yourself")
            step = self.history.begin(f"Removed {name}")
            for path in _files_in(source):
                step.move(path, self._aside(path))
            for folder in sorted([source, *source.rglob("*")], reverse=True):
                step.remove_empty_folder(folder)

    def add(self, photo: Path, name: str, label: str | None, batch: str | None = None) -> Entry:
        """Copy a photo in, unless it is there already. Once this returns, it is on disk."""
        if Path(name := checked_name(name)).suffix.lower() in UNSUPPORTED:
            raise HandfulError(f"{name} is of a kind that cannot be read; export it as JPEG")
        with self._lock:
            for target in numbered(self._place(label) / name):
                if not os.path.lexists(target):
                    break
                if target.is_file() and filecmp.cmp(photo, target, shallow=False):
                    return self._entry(target, label)
            with replacing(target) as scratch:
                shutil.copyfile(photo, scratch)
            step = self.history.begin(f"Added photos to {label or 'be sorted'}", batch)
            step.reversals.append(lambda: move_beside(target, self._aside(target)))
            return self._entry(target, label)

    def move(self, id: str, label: str | None) -> None:
        """Into a class, or with None among the unsorted."""
        with self._lock:
            source, place = self.find(id).path, self._place(label)
            if source.parent != place:
                step = self.history.begin(f"Moved {source.name} to {label or 'be sorted'}")
                step.move(source, place / source.name)

    def remove(self, id: str) -> None:
        with self._lock:
            if not (source := self.find(id).path).is_relative_to(self.root / REMOVED):
                self.history.begin(f"Removed {source.name}").move(source, self._aside(source))

    def restore(self, id: str) -> None:
        """Back to where it was removed from."""
        with self._lock:
            if (source := self.find(id).path).is_relative_to(self.root / REMOVED):
                home = self.root / source.relative_to(self.root / REMOVED)
                self.history.begin(f"Put back {source.name}").move(source, home)

    def undo(self) -> str:
        with self._lock:
            return self.history.undo()

    def _aside(self, path: Path) -> Path:
        return self.root / REMOVED / path.relative_to(self.root)

    def _place(self, label: str | None) -> Path:
        return self.root / UNSORTED if label is None else self._class_folder(label)

    def _class_folder(self, name: str) -> Path:
        for subfolder in contents(self.root)[0]:
            if class_name(subfolder.name) == class_name(name):
                return subfolder
        raise NotFoundError(f"there is no class '{name}'")

    def _unused_class(self, name: str, besides: Path | None = None) -> Path:
        """Names that differ only in case would be one folder on macOS and Windows."""
        name = checked_name(name)
        for path in self.root.iterdir():
            if path != besides and class_name(path.name).casefold() == name.casefold():
                raise HandfulError(f"the name '{path.name}' is taken")
        return self.root / name

    def _seen(self, paths: Iterable[Path], label: str | None = None) -> list[Entry]:
        entries = []
        for path in paths:
            with suppress(FileNotFoundError):  # another program has just moved it
                entries.append(self._entry(path, label))
        return entries

    def _entry(self, path: Path, label: str | None = None) -> Entry:
        try:
            status = path.stat()
        except FileNotFoundError:  # a dead link is listed, and reported when it is read
            status = path.lstat()
        name = class_name("/".join(path.parts[len(self.root.parts) :]))
        id = fingerprint(
            str(path), status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns
        )[:16]
        entry = self._entries[id] = Entry(id, path, name, label, status.st_ctime_ns)
        return entry


def checked_name(text: str) -> str:
    """A name for a class or a file, which stays inside its folder and in sight."""
    name = class_name(text.strip())
    if not name:
        raise HandfulError("a name cannot be empty")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise HandfulError("a name cannot hold control characters")
    if "\\" in name or Path(name).name != name or name.startswith(".") or name in CLUTTER:
        raise HandfulError(f"'{name}' cannot be a name: it must be visible, and hold no slash")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise HandfulError(f"a name may take {MAX_NAME_BYTES} bytes at most")
    return name


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()]
