"""The table in a CSV, TSV or Excel file, wherever it starts and whatever surrounds it."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import TypeAlias
from zipfile import ZipFile, is_zipfile

from handful.data.files import open_file
from handful.data.names import cell_text
from handful.data.tables import (
    LABEL_WORDS,
    PHOTO_WORDS,
    SAMPLE_ROWS,
    PhotoTest,
    Table,
    looks_like_photo,
    words,
)
from handful.errors import HandfulError, some

Grid: TypeAlias = list[list[str]]

MAX_TABLE_MB = 100
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls"}
TABLE_SUFFIXES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
# What spreadsheets write. Among more code pages than these, a short file would be a guess.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
DELIMITERS = "\t;,|"
HEADING_WORDS = PHOTO_WORDS | LABEL_WORDS | {"name", "id", "group"}


def read_table(path: Path, is_photo: PhotoTest) -> Table:
    """`is_photo` tells the rows of data from titles, and their sheet from a sheet of notes."""
    content = _read(path)
    workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    sheets = _read_workbook(path, content) if workbook else {"": _read_text(path, content)}
    starts = {name: _first_photo_row(grid, is_photo) for name, grid in sheets.items()}
    listing = [name for name, start in starts.items() if start is not None]
    if len(listing) > 1:
        raise HandfulError(f"several sheets of {path} list these photos: {some(listing)}; keep one")
    filled = listing or [name for name, grid in sheets.items() if any(map(any, grid))]
    if not filled:
        raise HandfulError(f"{path} is empty")
    return _as_table(path, sheets[filled[0]], starts[filled[0]])


def _read(path: Path) -> bytes:
    limit = MAX_TABLE_MB * 10**6
    try:
        with open_file(path) as file:
            content = file.read(limit + 1)
        # A workbook is a zip, and counts as what it unpacks to.
        members = ZipFile(io.BytesIO(content)).filelist if is_zipfile(io.BytesIO(content)) else []
    except Exception as error:
        raise HandfulError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if max(len(content), sum(member.file_size for member in members)) > limit:
        raise HandfulError(f"{path} is over the limit of {MAX_TABLE_MB} MB for a table")
    return content


def read_lines(path: Path, content: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    if (text := from_bytes(content, cp_isolation=ENCODINGS).best()) is None:
        raise HandfulError(f"{path} is not text in a known encoding; save it as CSV UTF-8")
    return io.StringIO(str(text), newline="").readlines()


def _read_text(path: Path, content: bytes) -> Grid:
    lines = read_lines(path, content)
    rows = csv.reader(lines, delimiter=delimiter_of(lines), skipinitialspace=True, strict=True)
    try:
        return [[_unguarded(cell) for cell in row] for row in rows]
    except csv.Error as error:
        raise HandfulError(f"{path} has a stray quote on or above line {rows.line_num}") from error


def delimiter_of(lines: list[str]) -> str:
    """The one that splits the most lines alike. A title row defeats `csv.Sniffer`."""
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines[:SAMPLE_ROWS]]

    def agreement(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in unquoted if delimiter in line)
        return max(counts.values(), default=0)

    return max(DELIMITERS, key=agreement)


def _read_workbook(path: Path, content: bytes) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            grid = [[_unguarded(getattr(cell, "value", cell)) for cell in row] for row in cells]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in grid[top + 1 : bottom + 1]:  # a merged label is that of all its rows
                    row[left : left + 1] = grid[top][left : left + 1]
            sheets[name] = grid
    except CalamineError as error:
        raise HandfulError(f"{path} is damaged, locked or not a workbook") from error
    return sheets


def _unguarded(cell: object) -> str:
    """`predict` puts an apostrophe before a name that a spreadsheet would run as a formula."""
    return re.sub(r"^'\s*(?=[=+\-@])", "", cell_text(cell) or "")


def _first_photo_row(grid: Grid, is_photo: PhotoTest) -> int | None:
    found = (number for number, row in enumerate(grid[:SAMPLE_ROWS]) if any(map(is_photo, row)))
    return next(found, None)


def _as_table(path: Path, grid: Grid, first_photo: int | None) -> Table:
    def evidence(number: int) -> tuple[int, int]:
        cells = [words(cell) for cell in grid[number] if cell]
        return sum(set() < cell <= HEADING_WORDS for cell in cells), len(cells)

    above = range(min(len(grid), SAMPLE_ROWS) if first_photo is None else first_photo)
    candidates = [
        number
        for number in above
        if evidence(number) >= (0, 2) and not any(map(looks_like_photo, grid[number]))
    ]
    if candidates:
        start = max(candidates, key=evidence) + 1
        headings = grid[start - 1]
    else:
        start, headings = 0, [""] * max(map(len, grid))

    width = len(headings)
    for number, row in enumerate(grid[start:], start + 1):
        if any(row[width:]):
            raise HandfulError(
                f"row {number} of {path} has more cells than its heading; "
                "put quotes round a name that holds a comma"
            )
    rows = [(row + [""] * width)[:width] for row in grid[start:]]
    # `suggest >> labels.csv` repeats the heading.
    rows = [[""] * width if row == headings else row for row in rows]
    return Table(str(path), headings, rows, first_row=start + 1)
