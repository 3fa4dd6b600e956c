"""A folder that is being edited: what is in it, and the edits that can be undone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from handful.workspace.history import Edit, History
from handful.workspace.index import Entry, Index
from handful.workspace.layout import REMOVED, class_folders, refuse_data_set
from handful.workspace.listing import Listing
from handful.workspace.records import unchecked_record, verdict_record


class Folder:
    """The edits themselves are in `photo_edits` and `class_edits`."""

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        refuse_data_set(root)
        self.root, self.index = root, Index(root)
        self.unchecked, self.verdicts = unchecked_record(root), verdict_record(root)
        self._history, self._lock = History(), threading.Lock()
        self.index.adopt(self.index.scan())
        self.listing = self._list()

    def rescan(self) -> None:
        """Notice what other programs have changed. No edit waits for the scan."""
        before = self.listing
        scan = self.index.scan()
        with self._lock:
            if self.listing is before:  # or else an edit has overtaken it
                changes = [self.index.adopt(scan), self.unchecked.reload(), self.verdicts.reload()]
                if any(changes) or list(class_folders(self.root)) != before.class_names:
                    self.listing = self._list()

    @contextmanager
    def editing(self, id: str | None = None) -> Iterator[Edit]:
        """An edit that is made whole, or not at all."""
        edit = Edit(self.index.moved, id) if id else Edit(self.index.moved)
        with self._changing():
            try:
                yield edit
            except Exception:
                edit.reverse()
                raise
            self._history.remember(edit)

    def undo(self, id: str) -> None:
        with self._changing():
            self._history.undo(id)

    def current(self, entry: Entry) -> Entry:
        """The same photo, where it is once any edit in progress has ended."""
        with self._lock:
            return self.index.entries.get(entry.id, entry)

    def aside(self, path: Path) -> Path:
        """Where a file or folder goes when it is removed."""
        return self.root / REMOVED / path.relative_to(self.root)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            finally:
                self.listing = self._list()

    def _list(self) -> Listing:
        return Listing(
            list(class_folders(self.root)),
            list(self.index.entries.values()),
            self.index.digests,
            self.unchecked.values,
            self.verdicts.values,
        )
