"""Results as a table for a terminal, a page, a paper or a spreadsheet."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Literal, TypeAlias

from tabulate import tabulate

from handful.benchmark.statistics import Result
from handful.errors import HandfulError
from handful.model.tables import csv_line

Format: TypeAlias = Literal["text", "markdown", "latex", "csv"]

STYLES = {"text": "simple", "markdown": "pipe", "latex": "latex_booktabs"}


def table(
    results: Sequence[Result],
    format: Format = "text",
    *,
    labels: Sequence[str] = (),
    extra: Mapping[str, Sequence[str]] | None = None,
    timed: bool = True,
) -> str:
    """Lay results out, with transductive methods marked.

    Args:
        results: From `benchmark`.
        format: LaTeX needs the booktabs package. CSV has a column for every field of a result.
        labels: What to call each row, in place of its method.
        extra: More columns, by their headings.
        timed: Whether to show the milliseconds that an episode took.
    """
    labels, extra = labels or [each.method for each in results], extra or {}
    if format == "csv":
        headings = ["label", *map(str.lower, extra), *(field.name for field in fields(Result))]
        lines = zip(labels, *extra.values(), results, strict=True)
        cells = ([*texts, *asdict(result).values()] for *texts, result in lines)
        return "".join(map(csv_line, [headings, *cells])).rstrip()
    if format not in STYLES:
        raise HandfulError(f"unknown format '{format}' (choose from {', '.join(STYLES)}, csv)")
    if format == "markdown":
        labels = [label.replace("|", r"\|") for label in labels]
    columns = {
        "Method": [
            label + " (transductive)" * each.transductive
            for label, each in zip(labels, results, strict=True)
        ],
        "Shots": [each.shots for each in results],
        **extra,
        "Accuracy, %": [each.accuracy_text for each in results],
        "Paired gain": ["" if each.reference else each.gain_text for each in results],
    }
    if timed:
        columns["ms/episode"] = [f"{1000 * each.seconds_per_episode:,.2f}" for each in results]
    alignments = ["left", *["right"] * (len(columns) - 1)]
    return tabulate(columns, "keys", STYLES[format], colalign=alignments, disable_numparse=True)
