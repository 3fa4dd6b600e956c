"""What an experiment found, as JSON and as Markdown."""

from itertools import groupby
from typing import Any

from pydantic import BaseModel

from handful.benchmark.statistics import Result


class Cell(BaseModel):
    label: str
    run: str
    steps: int | None = None
    published: str = ""
    measured: Result


class Section(BaseModel):
    title: str
    data: str
    """The folder of the novel classes, which tells copies of a data set apart."""
    cells: list[Cell] = []
    details: dict[str, Any] = {}
    """What a picture shows, by the label of each row."""


class RunSummary(BaseModel):
    data: str
    epochs: int
    best_epoch: int
    stopped_early: bool
    minutes: float


class Findings(BaseModel):
    experiment: str
    backbone: str
    published_schedules: bool
    quick: bool
    hardware: str
    runs: dict[str, RunSummary]
    sections: list[Section]

    def markdown(self) -> str:
        parts = [
            f"**{section.title}** (`{section.data}`, {self.backbone}, "
            f"{section.cells[0].measured.episodes:,} episodes)\n\n{_table(section)}"
            for section in self.sections
            if section.cells
        ]
        return "\n\n".join(["A trial run, whose figures mean nothing."] * self.quick + parts)


def _table(section: Section) -> str:
    any_published = any(cell.published for cell in section.cells)
    header = ["", "Shots", "Published", "Measured", "Paired gain", "ms/episode"]
    rows = [header, ["---", *["---:"] * (len(header) - 1)]]
    for shots, cells in groupby(section.cells, lambda cell: cell.measured.shots):
        for index, cell in enumerate(cells):
            result = cell.measured
            label = cell.label if cell.steps is None else f"{cell.label}, {cell.steps} steps"
            rows.append(
                [
                    label.replace("|", r"\|"),
                    str(shots),
                    cell.published or "none",
                    result.accuracy_text,
                    result.gain_text if index else "",
                    f"{1000 * result.seconds_per_episode:,.1f}",
                ]
            )
    if not any_published:
        rows = [row[:2] + row[3:] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
    return table if any_published else f"{table}\n\nNo figure is published for this backbone."
