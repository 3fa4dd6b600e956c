"""Changes to files that can be undone, each by its id, and that never overwrite or delete one."""

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from handful.errors import HandfulError, NotFoundError, some
from handful.pile.filing import numbered, place

REMEMBERED = 200


@dataclass
class Edit:
    """One thing that the user did, which may take many changes."""

    on_move: Callable[[Path, Path], None]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    description: str = ""
    reversals: list[Callable[[], object]] = field(default_factory=list)

    def move(self, source: Path, wanted: Path) -> None:
        self.make_folder(wanted.parent)
        self.on_undo_move(self._move(source, wanted), source)

    def on_undo_move(self, path: Path, destination: Path) -> None:
        """Have undoing move this file, and not another that has since taken its name."""
        expected = _size_and_time(path)

        def reverse() -> None:
            # An undo that found its name taken has put it back under a number.
            candidates = takewhile(os.path.lexists, numbered(path))
            found = next((each for each in candidates if _size_and_time(each) == expected), None)
            if not found:
                raise NotFoundError(path.name)
            self._move(found, destination)

        self.reversals.append(reverse)

    def rename_folder(self, source: Path, target: Path) -> None:
        def rename(old: Path, new: Path) -> None:
            if not old.is_dir() or not is_free(new, besides=old):
                raise NotFoundError(old.name)
            old.rename(new)
            self.on_move(old, new)

        rename(source, target)
        self.reversals.append(lambda: rename(target, source))

    def make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir()
            self.reversals.append(lambda: _remove_if_empty(path))

    def remove_if_empty(self, folder: Path) -> bool:
        if removed := _remove_if_empty(folder):
            self.reversals.append(lambda: folder.mkdir(parents=True, exist_ok=True))
        return removed

    def reverse(self) -> list[str]:
        """Undo all that can be undone, and name the files that are no longer where they were."""
        missing = []
        while self.reversals:
            try:
                self.reversals[-1]()
            except NotFoundError as error:
                missing.append(str(error))
            self.reversals.pop()  # only now, so that a full disk leaves it to be tried again
        return missing[::-1]

    def _move(self, source: Path, wanted: Path) -> Path:
        target = free_name(wanted)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():  # a relative one would dangle
            target.symlink_to(source.resolve())
            source.unlink()
        else:
            place(source, target, move=True)
        self.on_move(source, target)
        return target


class History:
    def __init__(self) -> None:
        self._edits: dict[str, Edit] = {}

    def remember(self, edit: Edit) -> None:
        """Edits with one id, such as the uploads of one drop, are undone as one."""
        if earlier := self._edits.get(edit.id):
            earlier.reversals += edit.reversals
        elif edit.reversals:
            self._edits[edit.id] = edit
            if len(self._edits) > REMEMBERED:
                del self._edits[next(iter(self._edits))]

    def undo(self, id: str) -> None:
        if id not in self._edits:
            raise NotFoundError(
                f"That cannot be undone: the server remembers {REMEMBERED} edits, until it stops."
            )
        missing = self._edits[id].reverse()
        del self._edits[id]
        if missing:
            raise HandfulError(f"Not undone for what has since moved or gone: {some(missing)}")


def free_name(wanted: Path) -> Path:
    """`wanted`, or a numbered name beside it if that is taken."""
    return next(path for path in numbered(wanted) if not os.path.lexists(path))


def is_free(path: Path, besides: Path) -> bool:
    """On a disk that ignores case, `Glass` exists as soon as `glass` does."""
    if not os.path.lexists(path):
        return True
    respelt = path.name.casefold() == besides.name.casefold()
    return respelt and path.name not in {each.name for each in path.parent.iterdir()}


def _size_and_time(path: Path) -> tuple[int, int] | None:
    """What stays the same when a file moves, even to another disk. A dead link has neither."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None


def _remove_if_empty(folder: Path) -> bool:
    with suppress(OSError):
        folder.rmdir()
        return True
    return False
