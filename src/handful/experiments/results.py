"""What an experiment found, as JSON and as tables."""

from typing import Any

from pydantic import BaseModel

from handful.benchmark.statistics import Result
from handful.benchmark.tables import Format, table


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

    def tables(self, format: Format, *, timed: bool = True) -> str:
        sections = [section for section in self.sections if section.cells]
        if format == "csv":
            titles = [section.title for section in sections for _ in section.cells]
            cells = [cell for section in sections for cell in section.cells]
            return _table(cells, format, {"Table": titles}, timed)
        parts = ["A trial run, whose figures mean nothing."] * self.quick
        for section in sections:
            episodes = section.cells[0].measured.episodes
            about = f"({section.data}, {self.backbone}, {episodes:,} episodes)"
            title = f"% {section.title}" if format == "latex" else f"**{section.title}**"
            parts += [f"{title} {about}", _table(section.cells, format, {}, timed)]
        return "\n\n".join(parts)


def _table(cells: list[Cell], format: Format, extra: dict[str, list[str]], timed: bool) -> str:
    if any(published := [cell.published for cell in cells]):
        extra = extra | {"Published": published}
    labels = [c.label if c.steps is None else f"{c.label}, {c.steps} steps" for c in cells]
    return table([cell.measured for cell in cells], format, labels=labels, extra=extra, timed=timed)
