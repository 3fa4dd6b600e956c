"""Edit a folder of class folders. No photo is ever overwritten or deleted."""

import filecmp
import os
import shutil
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from handful.data.folders import (
    CLUTTER,
    UNSUPPORTED,
    class_name,
    contents,
    photos_in,
    refuse_splits,
)
from handful.errors import HandfulError, NotFoundError
from handful.storage import fingerprint, replacing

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
        refuse_splits(root)
        self.root = root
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
            aside = (path for path in (self.root / REMOVED).rglob("*") if not path.is_dir())
            listing = Listing(classes, self._seen(iter(loose)), self._seen(aside))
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
            self._unused_class(name).mkdir()

    def rename_class(self, old: str, new: str) -> None:
        with self._lock:
            source = self._class_folder(old)
            source.rename(self._unused_class(new, besides=source))

    def remove_class(self, name: str) -> list[Entry]:
        """Move its photos aside, and any other files with them, so that all can be restored."""
        with self._lock:
            source = self._class_folder(name)
            if source.is_symlink():
                raise HandfulError(f"'{name}' links to another folder; remove the link yourself")
            paths = sorted(source.rglob("*"), reverse=True)  # each folder after what it holds
            folders = [path for path in paths if path.is_dir() and not path.is_symlink()]
            moved = [self._set_aside(path) for path in paths if path not in folders]
            for folder in (*folders, source):
                folder.rmdir()
            return moved

    def add(self, photo: Path, name: str, label: str | None) -> Entry:
        """Copy a photo in. Once this returns, it is on disk."""
        if Path(checked_name(name)).suffix.lower() in UNSUPPORTED:
            raise HandfulError(f"{name} is of a kind that cannot be read; export it as JPEG")
        with self._lock:
            for target in _numbered(self._place(label) / checked_name(name)):
                if not os.path.lexists(target):
                    with replacing(target) as scratch:
                        shutil.copyfile(photo, scratch)
                    break
                if target.is_file() and filecmp.cmp(photo, target, shallow=False):
                    break
            return self._entry(target, label)

    def move(self, id: str, label: str | None) -> Entry:
        """Into a class, or with None among the unsorted."""
        with self._lock:
            source, place = self.find(id).path, self._place(label)
            target = source if source.parent == place else self._moved(source, place / source.name)
            return self._entry(target, label)

    def remove(self, id: str) -> Entry:
        with self._lock:
            entry = self.find(id)
            return entry if self._is_aside(entry.path) else self._set_aside(entry.path)

    def restore(self, id: str) -> Entry:
        """Back to where it was removed from."""
        with self._lock:
            source = self.find(id).path
            if not self._is_aside(source):
                raise HandfulError("that photo has not been removed")
            home = self.root / source.relative_to(self.root / REMOVED)
            return self._entry(self._moved(source, home))

    def _is_aside(self, path: Path) -> bool:
        return path.is_relative_to(self.root / REMOVED)

    def _set_aside(self, path: Path) -> Entry:
        return self._entry(self._moved(path, self.root / REMOVED / path.relative_to(self.root)))

    def _moved(self, source: Path, wanted: Path) -> Path:
        target = next(path for path in _numbered(wanted) if not os.path.lexists(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
        return target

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

    def _seen(self, paths: Iterator[Path], label: str | None = None) -> list[Entry]:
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
        id = fingerprint(str(path), status.st_size, status.st_mtime_ns)[:16]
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


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem} ({number})")
