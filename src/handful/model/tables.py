"""Answers as CSV and as JSON, written as they arrive."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from handful.data.spreadsheets import delimiter_of, read_lines, read_table
from handful.data.tables import find_photos, looks_like_photo
from handful.model.prediction import Prediction
from handful.storage import write_atomically

COLUMNS = ("path", "label", "best_guess", "confidence", "status")


def write_csv(predictions: Iterable[Prediction], file: TextIO) -> None:
    write_table(map(vars, predictions), COLUMNS, file)


def write_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str], file: TextIO) -> None:
    file.write(csv_line(columns))
    for row in rows:
        file.write(csv_line(row.get(column) for column in columns))
        file.flush()


def write_json(predictions: Iterable[Prediction], file: TextIO) -> None:
    file.write("[")
    for index, each in enumerate(predictions):
        file.write(("," if index else "") + "\n" + json.dumps(each.as_dict()))
        file.flush()
    file.write("\n]\n")


def csv_line(values: Iterable[object], delimiter: str = ",") -> str:
    # The writer quotes a carriage return only if its lines end in one.
    csv.writer(line := io.StringIO(), delimiter=delimiter).writerow(map(_cell, values))
    return line.getvalue().removesuffix("\r\n") + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    text = "" if value is None else str(value)
    # A leading apostrophe stops a spreadsheet from running a name as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def append_photos(photos: Iterable[Path], path: Path) -> None:
    """Give a text table of labels a row for each photo, laid out as its own rows are."""
    lines = read_lines(path, path.read_bytes()) if path.exists() else []
    if not "".join(lines).strip():
        lines = [csv_line(["path", "label"], "\t" if path.suffix.lower() == ".tsv" else ",")]
        width, column = 2, 0
    else:
        table = read_table(path, looks_like_photo)
        width, column = len(table.headings), find_photos(table, looks_like_photo)
    rows = ([photo if each == column else None for each in range(width)] for photo in photos)
    earlier = "".join(lines).rstrip("\r\n")
    text = f"{earlier}\n" + "".join(csv_line(row, delimiter_of(lines)) for row in rows)
    write_atomically(path, for_spreadsheets(text))


def for_spreadsheets(text: str) -> bytes:
    return text.encode("utf-8-sig", "surrogateescape")  # Excel needs the mark
