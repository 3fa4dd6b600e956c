"""The labelled photos that a table lists."""

import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from handful.data.containers import as_photos
from handful.data.frames import is_frame, read_frame
from handful.data.images import Photo
from handful.data.matching import PhotoIndex
from handful.data.names import cell_text
from handful.data.spreadsheets import read_table
from handful.data.tables import Table, find_groups, find_labels, find_photos, looks_like_photo
from handful.errors import HandfulError, some

log = logging.getLogger(__name__)

# A formula's error, or the control characters of a cell that swallowed its neighbours.
NOT_A_NAME = re.compile(r"^#(N/A|[A-Z/0]+[!?])$|[\x00-\x1f]")
UNSPLIT = re.compile(r"\.\w{2,5}[,;\t|]\s*\S")  # a photo and its label in one cell


class Entry(NamedTuple):
    photo: Photo
    label: str
    group: str | None = None
    folder: Path | None = None


def as_table(value: Any, index: PhotoIndex | None) -> Table:
    if isinstance(value, str | Path):
        return read_table(Path(value), index.has if index else looks_like_photo)
    if is_frame(value):
        return read_frame(value)
    return Table("the mapping", ["path", "label"], list(value.items()))


def labelled_rows(
    table: Table, index: PhotoIndex | None, labels: str | None = None, groups: str | None = None
) -> list[Entry]:
    """The rows that have a label. `labels` and `groups` name columns, which are otherwise found.

    Cells name photos of the `index`. With none, they are the photos themselves.
    """
    photo_at = find_photos(table, index.has if index else looks_like_photo)
    label_at = find_labels(table, photo_at) if labels is None else table.index_of(labels)
    group_at = find_groups(table) if groups is None else table.index_of(groups)

    entries, unmatched, ambiguous = [], [], []
    for number, row in enumerate(table.rows, table.first_row):
        if (label := cell_text(row[label_at])) is None:
            if (
                index
                and (cell := cell_text(row[photo_at]))
                and UNSPLIT.search(cell)
                and not index.find(cell)
            ):
                raise HandfulError(f"row {number} of {table.name} is not split as its heading is")
            continue
        group = None if group_at is None else cell_text(row[group_at])
        if faulty := next(filter(NOT_A_NAME.search, [label, group or ""]), None):
            raise HandfulError(f"row {number} of {table.name} has {faulty!r:.60} for a name")
        if index is None:
            (given,) = as_photos([row[photo_at]])
            entries.append(Entry(given, label, group))
            continue
        name = cell_text(row[photo_at]) or ""
        match index.find(name):
            case [photo]:
                entries.append(Entry(photo, label, group, index.folder))
            case []:
                unmatched.append(f"{name!r} (row {number})")
            case several:
                ambiguous.append(f"{name!r} (row {number}: {some(several, limit=2)})")

    faults = [
        f"rows that match {what}: {some(rows)}"
        for what, rows in [("no photo", unmatched), ("several photos", ambiguous)]
        if rows
    ]
    if faults:
        raise HandfulError(f"{table.name} has {'; and '.join(faults)}")
    if "best_guess" in table.headings:
        guess_at = table.index_of("best_guess")
        if same := sum(
            bool(row[label_at]) and row[label_at] == row[guess_at] for row in table.rows
        ):
            log.warning(
                "%d labels in %s are a model's own guesses. Unless you have checked them, "
                "the accuracy below is too high.",
                same,
                table.name,
            )
    return entries
