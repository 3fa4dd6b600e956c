"""Answers as CSV and as JSON, written as they arrive."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from handful.model.prediction import Prediction

COLUMNS = ("path", "label", "best_guess", "confidence", "status")


def write_csv(predictions: Iterable[Prediction], file: TextIO) -> None:
    write_table(map(vars, predictions), COLUMNS, file)


def write_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str], file: TextIO) -> None:
    file.write(_line(columns))
    for row in rows:
        file.write(_line(_cell(row.get(column)) for column in columns))
        file.flush()


def write_json(predictions: Iterable[Prediction], file: TextIO) -> None:
    file.write("[")
    for index, each in enumerate(predictions):
        file.write(("," if index else "") + "\n" + json.dumps(each.as_dict()))
        file.flush()
    file.write("\n]\n")


def _line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)  # it quotes a CR only if its lines end in one
    return line.getvalue().removesuffix("\r\n") + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    text = "" if value is None else str(value)
    # A leading apostrophe stops a spreadsheet from running a name as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
