"""Predictions as CSV and as JSON, written as they arrive."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from handful.model.prediction import Prediction

COLUMNS = ("path", "label", "best_guess", "confidence", "status")


def write_csv(predictions: Iterable[Prediction], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    for each in predictions:
        names = (_as_text(name or "") for name in (each.path, each.label, each.best_guess))
        confidence = "" if each.confidence is None else f"{each.confidence:.4f}"
        writer.writerow([*names, confidence, each.status])
        file.flush()


def write_json(predictions: Iterable[Prediction], file: TextIO) -> None:
    file.write("[")
    for index, each in enumerate(predictions):
        file.write(("," if index else "") + "\n" + json.dumps(each.as_dict()))
        file.flush()
    file.write("\n]\n")


def _as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
