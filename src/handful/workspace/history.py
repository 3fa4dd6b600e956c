"""Changes to files that can be undone, and that never overwrite or delete one."""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from handful.errors import HandfulError

REMEMBERED = 200


@dataclass
class Step:
    """One thing that the user did, which may take many changes."""

    description: str
    batch: str | None = None
    reversals: list[Callable[[], object]] = field(default_factory=list)

    def move(self, source: Path, wanted: Path) -> Path:
        self.make_folder(wanted.parent)
        target = move_beside(source, wanted)
        self.reversals.append(lambda: move_beside(target, source))
        return target

    def make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self.make_folder(path.parent)
            path.mkdir()
            self.reversals.append(path.rmdir)

    def remove_empty_folder(self, path: Path) -> None:
        path.rmdir()
        self.reversals.append(path.mkdir)


class History:
    def __init__(self) -> None:
        self._steps: deque[Step] = deque(maxlen=REMEMBERED)

    @property
    def last(self) -> str | None:
        return self._steps[-1].description if self._steps else None

    def begin(self, description: str, batch: str | None = None) -> Step:
        """Changes that follow each other in the same batch are one step."""
        if not (batch and self._steps and self._steps[-1].batch == batch):
            self._steps.append(Step(description, batch))
        return self._steps[-1]

    def undo(self) -> str:
        if not self._steps:
            raise HandfulError("there is nothing to undo")
        step = self._steps.pop()
        for reverse in reversed(step.reversals):
            with suppress(OSError):  # another program has since moved the file or filled the folder
                reverse()
        return step.description


def move_beside(source: Path, wanted: Path) -> Path:
    """Move to `wanted`, or to a numbered name beside it if that is taken."""
    target = next(path for path in numbered(wanted) if not os.path.lexists(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink() and source.parent != target.parent:  # a relative one would dangle
        target.symlink_to(source.resolve())
        source.unlink()
    else:
        shutil.move(source, target)
    return target


def numbered(path: Path) -> Iterator[Path]:
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem} ({number})")
