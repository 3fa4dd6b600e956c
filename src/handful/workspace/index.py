"""The photos of a folder, each under an id that stays with it when the page moves it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from handful.data.images import digest
from handful.data.names import composed
from handful.errors import NotFoundError
from handful.storage import fingerprint
from handful.workspace.layout import REMOVED, every_photo, label_of


class Stamp(NamedTuple):
    """Changes when a file is rewritten or replaced."""

    inode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        try:
            status = path.stat()
        except FileNotFoundError:  # a dead link is listed, and reported when it is read
            status = path.lstat()
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@dataclass(frozen=True)
class Entry:
    id: str
    """Requests name a photo by this, never by its path."""
    path: Path
    name: str
    """Its path within the folder."""
    label: str | None
    removed: bool
    stamp: Stamp


class Index:
    """Edits report their moves, so that only other programs' changes take a scan."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.entries: dict[str, Entry] = {}
        self.digests: dict[str, str] = {}
        """By id, of the photos that have been asked about."""
        self._at: dict[Path, Entry] = {}

    def scan(self) -> dict[Path, Stamp]:
        found = {}
        for path in every_photo(self.root):
            with suppress(FileNotFoundError):  # another program has just moved it
                found[path] = Stamp.of(path)
        return found

    def adopt(self, scan: dict[Path, Stamp]) -> bool:
        """Agree with a scan, and say whether that changed anything."""
        gone = [entry for path, entry in self._at.items() if scan.get(path) != entry.stamp]
        for entry in gone:
            del self._at[entry.path], self.entries[entry.id]
            self.digests.pop(entry.id, None)
        new = [path for path in scan if path not in self._at]
        for path in new:
            self._enter(path, scan[path])
        return bool(gone or new)

    def added(self, path: Path) -> Entry:
        return self._enter(path, Stamp.of(path))

    def moved(self, source: Path, target: Path) -> None:
        """Follow a file, or a folder with all that is in it."""
        paths = [source]
        if target.is_dir():
            paths = [path for path in self._at if path.is_relative_to(source)]
        for old in paths:
            if entry := self._at.pop(old, None):
                new = target / old.relative_to(source)
                try:
                    self._enter(new, Stamp.of(new), entry.id)
                except FileNotFoundError:
                    del self.entries[entry.id]

    def find(self, id: str) -> Entry:
        entry = self.entries.get(id)
        if not (entry and os.path.lexists(entry.path)):
            name = entry.name if entry else "That photo"
            raise NotFoundError(f"{name} is no longer there.")
        return entry

    def digest(self, entry: Entry) -> str:
        if (known := self.digests.get(entry.id)) is None:
            known = self.digests[entry.id] = digest(entry.path)
        return known

    def _enter(self, path: Path, stamp: Stamp, id: str | None = None) -> Entry:
        if replaced := self._at.get(path):  # another program took it away, unnoticed so far
            del self.entries[replaced.id]
        parts = path.parts[len(self.root.parts) :]
        id = id or fingerprint(str(path), *stamp)[:16]
        name = composed("/".join(parts))
        entry = Entry(id, path, name, label_of(parts), parts[0] == REMOVED, stamp)
        self.entries[id] = self._at[path] = entry
        return entry
