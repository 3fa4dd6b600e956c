"""Run an experiment from start to end, or from where it was killed."""

import logging
from pathlib import Path

import matplotlib

from handful.benchmark.runner import Testbed
from handful.benchmark.statistics import paired
from handful.benchmark.tables import Format
from handful.experiments import pictures
from handful.experiments.definition import Experiment, Row, Table
from handful.experiments.results import Cell, Findings, RunSummary, Section
from handful.experiments.runner import Runner
from handful.nn.devices import describe_hardware
from handful.storage import replacing, require_writable, write_atomically
from handful.training.run import Run

log = logging.getLogger(__name__)

SUFFIXES: dict[Format, str] = {"markdown": ".md", "latex": ".tex", "csv": ".csv"}


@matplotlib.rc_context({"text.parse_math": False})  # labels are text, dollar signs and all
def run_experiment(
    experiment: Experiment, name: str, runner: Runner
) -> tuple[Findings, list[Path]]:
    """Returns what was found, and the files that say so."""
    counted = [f"{runner.episodes}-episodes"] if runner.episodes else []
    stem = runner.file_name(name, runner.network(), *counted)
    files = [runner.output / f"{stem}.json"]
    require_writable(files[0], "an earlier result", lambda start: b'"experiment":' in start[:20])
    trained = _Trained(experiment, runner)
    sections = [
        Section(title=table.title, data=runner.data_set(table.data).name)
        for table in experiment.tables
    ]
    figure, panels = pictures.canvas(len(sections))
    for table, section, panel in zip(experiment.tables, sections, panels, strict=True):
        panel.suptitle(table.title)
        if experiment.show in ("table", "steps"):
            section.cells = trained.cells(table)
            if table.steps:
                pictures.by_steps(panel, section.cells)
        elif experiment.show == "epochs":
            runs = {row.label: trained.runs[row.run][1] for row in table.rows}
            section.details = pictures.by_epoch(panel, runs)
        else:
            draw = pictures.related if experiment.show == "related" else pictures.embedding
            rows = {
                row.label: (trained.testbed(table, row), runner.method(row)) for row in table.rows
            }
            section.details = draw(panel, rows, table.shots[-1])

    findings = Findings(
        experiment=experiment.title,
        backbone=runner.network(),
        published_schedules=runner.published,
        quick=runner.quick,
        hardware=describe_hardware(),
        runs={run: trained.summary(run) for run in trained.runs},
        sections=sections,
    )
    write_atomically(files[0], findings.model_dump_json(indent=1).encode() + b"\n")
    if any(section.cells for section in sections):
        for format, suffix in SUFFIXES.items():
            files.append(runner.output / f"{stem}{suffix}")
            write_atomically(files[-1], findings.tables(format).encode() + b"\n")
    if experiment.show != "table":
        files.append(runner.output / f"{stem}.png")
        with replacing(files[-1]) as scratch:
            figure.savefig(scratch, format="png")
    return findings, files


class _Trained:
    """An experiment whose backbones are trained."""

    def __init__(self, experiment: Experiment, runner: Runner) -> None:
        self.trainings, self.runner = experiment.used_runs, runner
        self.runs: dict[str, tuple[Path, Run]] = {
            name: runner.train(name, experiment.runs) for name in self.trainings
        }

    def testbed(self, table: Table, row: Row) -> Testbed:
        return self.runner.testbed(table, row, self.trainings[row.run], self.runs[row.run])

    def cells(self, table: Table) -> list[Cell]:
        runner, cells = self.runner, []
        rows = [(row, steps) for row in table.rows for steps in table.steps or [None]]
        methods = [runner.method(row, steps) for row, steps in rows]
        scored = []
        for (row, _), method in zip(rows, methods, strict=True):
            log.info("%s: %s", table.title, row.label)
            testbed = self.testbed(table, row)
            scored.append([runner.score(testbed, method, k, table.episodes) for k in table.shots])
        for column, shots in enumerate(table.shots):
            results = paired(methods, shots, [each[column] for each in scored])
            for (row, steps), result in zip(rows, results, strict=True):
                figures = row.published.get(runner.backbone)
                cells.append(
                    Cell(
                        label=row.label,
                        run=row.run,
                        steps=steps,
                        published=figures[column] if figures else "",
                        measured=result,
                    )
                )
        return cells

    def summary(self, name: str) -> RunSummary:
        run = self.runs[name][1]
        return RunSummary(
            data=self.runner.data_set(self.trainings[name].data).name,
            epochs=len(run.epochs),
            best_epoch=run.best_epoch,
            stopped_early=run.stopped_early,
            minutes=sum(epoch.seconds for epoch in run.epochs) / 60,
        )
