"""What a folder's layout cannot say about its photos, kept by digest in two hidden files."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from handful.data.unchecked import read_unchecked, write_unchecked
from handful.errors import HandfulError
from handful.storage import write_atomically
from handful.workspace.history import Edit

T = TypeVar("T")

VERDICTS = ".verdicts"
Verdict: TypeAlias = dict[str, bool]
"""For some classes, whether the user said that a photo is of that class or that it is not."""


class Record(Generic[T]):
    """A file of values by digest, whose changes are undone with the edit that made them."""

    def __init__(
        self, read: Callable[[], dict[str, T]], write: Callable[[dict[str, T]], None]
    ) -> None:
        self._read, self._write = read, write
        self.values = read()
        """Replaced and never changed, so that a listing can keep it."""

    def reload(self) -> bool:
        before, self.values = self.values, self._read()
        return before != self.values

    def change(self, edit: Edit, changes: Mapping[str, T | None]) -> None:
        """None takes a photo out of the record."""
        self.reload()
        former = {key: self.values.get(key) for key in changes}
        if former != changes:
            self._apply(changes)
            edit.reversals.append(lambda: self._apply(former))

    def _apply(self, changes: Mapping[str, T | None]) -> None:
        merged = {**self.values, **changes}
        values = {key: value for key, value in merged.items() if value is not None}
        self._write(values)
        self.values = values


def unchecked_record(root: Path) -> Record[str]:
    return Record(lambda: read_unchecked(root), lambda values: write_unchecked(root, values))


def verdict_record(root: Path) -> Record[Verdict]:
    path = root / VERDICTS

    def read() -> dict[str, Verdict]:
        try:
            return {key: dict(value) for key, value in json.loads(path.read_bytes()).items()}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, AttributeError) as error:
            raise HandfulError(f"{path} is damaged; delete it") from error

    return Record(read, lambda values: write_atomically(path, json.dumps(values).encode()))
