"""Which of a table's columns hold the photos, their labels and their groups."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from PIL import Image

from handful.data.formats import SUFFIXES
from handful.errors import HandfulError, some

Row: TypeAlias = Sequence[Any]
PhotoTest: TypeAlias = Callable[[Any], bool]

PHOTO_WORDS = {"path", "file", "filename", "filepath", "image", "img", "photo", "picture"}
LABEL_WORDS = {"label", "class", "classname", "category", "species", "target", "type", "kind"}
LABEL_WORDS |= {"labels", "classes", "classification", "tag", "diagnosis"}
GROUP_HEADINGS = ({"group"}, {"groups"}, {"group", "id"}, {"group", "name"})
# A column with one of these words in its heading is never taken for the labels unasked.
OTHER_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "description", "id"}
OTHER_WORDS |= {"group", "guess", "confidence", "status", "split", "date", "time", "size", "index"}
SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Table:
    name: str
    headings: Sequence[str]
    rows: Sequence[Row]
    """Each as long as `headings`."""
    first_row: int = 0
    """The number that the user knows the first of `rows` by."""

    def column(self, index: int) -> list[Any]:
        return [row[index] for row in self.rows]

    def with_column(self, heading: str, cells: Sequence[object]) -> Self:
        rows = [[*row, cell] for row, cell in zip(self.rows, cells, strict=True)]
        return replace(self, headings=[*self.headings, heading], rows=rows)

    def index_of(self, heading: str) -> int:
        if heading not in self.headings:
            raise self.error(f"has no column '{heading}'")
        return self.headings.index(heading)

    def error(self, fault: str) -> HandfulError:
        headings = some(map(repr, filter(None, self.headings)), limit=8)
        return HandfulError(
            f"{self.name} {fault}" + (f" (columns: {headings})" if headings else "")
        )


def words(heading: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return set(re.findall(r"[^\W_]+", spaced.casefold()))


def looks_like_photo(cell: object) -> bool:
    if isinstance(cell, str | Path):
        return Path(cell).suffix.lower() in SUFFIXES
    pixels = getattr(cell, "ndim", 0) > 1
    return pixels or isinstance(cell, Image.Image) or (isinstance(cell, dict) and "bytes" in cell)


def photo_column(table: Table) -> list[Any]:
    return table.column(find_photos(table, looks_like_photo))


def find_photos(table: Table, is_photo: PhotoTest) -> int:
    """The column that holds the most photos. Headings decide where the cells cannot."""
    sample = table.rows[:SAMPLE_ROWS]

    def evidence(index: int) -> tuple[bool, bool, int]:
        found = sum(is_photo(row[index]) for row in sample)
        heading = words(table.headings[index])
        # Row numbers and numbered classes can pass for `1.jpg`, `2.jpg`, so a heading outranks.
        named = bool(heading & PHOTO_WORDS) and not heading & LABEL_WORDS
        typed = found > 0 and any(looks_like_photo(row[index]) for row in sample)
        return typed, named, 0 if heading & LABEL_WORDS else found

    scores = list(map(evidence, range(len(table.headings))))
    if not any(map(any, scores)):
        raise table.error("has no column that names these photos")
    best = [index for index, score in enumerate(scores) if score == max(scores)]
    # Of a file name and its path, or of an image and its name, the fuller one is the safer.
    best = [index for index in best if words(table.headings[index]) & {"path", "image"}] or best
    if len({repr([row[index] for row in sample]) for index in best[:2] if best[1:]}) > 1:
        raise table.error("has several columns that could name the photos; call one `path`")
    return best[0]


def find_labels(table: Table, photos: int) -> int:
    """The column called `label`, or else the like, or else the only other one."""
    others = {index: words(each) for index, each in enumerate(table.headings) if index != photos}
    plain = {index: each for index, each in others.items() if not each & OTHER_WORDS}
    for candidates in (
        [index for index, each in others.items() if each in ({"label"}, {"labels"})],
        [index for index, each in plain.items() if each & LABEL_WORDS and not each & PHOTO_WORDS],
        [index for index, each in others.items() if each & LABEL_WORDS],
        [index for index, each in plain.items() if each or _is_bare_column(table, index)],
    ):
        if len(candidates) > 1:
            raise table.error("has several columns that could be the labels; call one `label`")
        if candidates:
            return candidates[0]
    raise table.error("has no column of labels; call one `label`")


def find_groups(table: Table) -> int | None:
    found = [index for index, each in enumerate(table.headings) if words(each) in GROUP_HEADINGS]
    if len(found) > 1:
        raise table.error("has several columns of groups")
    return found[0] if found else None


def _is_bare_column(table: Table, index: int) -> bool:
    """Filled but not headed. Beside headed columns, such a one holds row numbers or notes."""
    return not any(table.headings) and any(table.column(index))
