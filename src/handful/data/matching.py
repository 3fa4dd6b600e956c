"""Find the photo that a cell of a table names, however its path was typed."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from handful.data.files import path_within
from handful.data.images import digest
from handful.data.names import cell_text, composed
from handful.data.tables import looks_like_photo

Key: TypeAlias = tuple[str, ...]


class PhotoIndex:
    """The photos of a folder or a zip, or a list of files, by the ends of their paths."""

    def __init__(self, photos: Iterable[Path], folder: Path | None) -> None:
        self.folder = folder
        self._absolute: dict[str, Path] = {}
        self._exact: dict[Key, Path] = {}
        self._whole: defaultdict[Key, list[Path]] = defaultdict(list)
        self._ends: defaultdict[Key, list[Path]] = defaultdict(list)
        for photo in photos:
            parts = _parts(str(path_within(photo, folder) if folder else photo))
            self._absolute[_absolute(photo)] = self._exact[parts] = photo
            for key in {_loose(parts), _loose((*parts[:-1], photo.stem))}:
                self._whole[key].append(photo)
                for start in range(1, len(key)):
                    self._ends[key[start:]].append(photo)

    def has(self, cell: object) -> bool:
        return looks_like_photo(cell) or bool(self._candidates(cell_text(cell) or ""))

    def find(self, name: str) -> list[Path]:
        """The photos that a name could mean. Copies of one photo count as one."""
        found = self._candidates(name)
        if len(found) > 1:
            first = digest(found[0])
            found = found if any(digest(each) != first for each in found[1:]) else found[:1]
        if found and self._is_elsewhere(name) and digest(name) != digest(found[0]):
            return []  # cameras reuse names
        return found

    def _candidates(self, name: str) -> list[Path]:
        return next(filter(None, self._readings(name)), []) if _parts(name) else []

    def _readings(self, name: str) -> Iterator[list[Path] | None]:
        """From the most literal to the most lenient."""
        parts = _parts(name)
        if exact := self._exact.get(parts) or self._absolute.get(_absolute(name)):
            yield [exact]
        key = _loose(parts)
        yield self._whole.get(key)
        yield self._ends.get(key)
        for start in range(1, len(key)):  # a path from another folder or machine
            yield self._whole.get(key[start:])

    def _is_elsewhere(self, name: str) -> bool:
        """Whether the name is, as it stands, the path of a file that is not among the photos."""
        known = _parts(name) in self._exact or _absolute(name) in self._absolute
        return not known and len(_parts(name)) > 1 and os.path.isfile(name)  # noqa: PTH113


def _parts(name: str) -> Key:
    parts = composed(name).replace("\\", "/").split("/")
    return tuple(part.strip() for part in parts if part not in ("", "."))


def _loose(parts: Key) -> Key:
    """In any case. A spreadsheet also turns `0007` into 7."""
    *folders, name = (composed(part).casefold() for part in parts)
    return (*folders, name.lstrip("0") if name.isdigit() else name)


def _absolute(path: str | Path) -> str:
    return composed(os.path.normpath(Path(path).absolute()))
