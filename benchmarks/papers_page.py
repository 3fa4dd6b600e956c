"""Write docs/tables.md from the files that `handful reproduce` wrote into results/papers/.

python benchmarks/papers_page.py
"""

from pathlib import Path

from tabulate import tabulate

from handful.experiments.definition import built_in, read_experiment
from handful.experiments.results import Findings

HERE = Path(__file__).parent
DOCS, RESULTS = HERE.parent / "docs", HERE / "results/papers"
OPENING = """\
# The papers' tables

<!-- benchmarks/papers_page.py writes this page. -->

[The papers' results](papers.md) says what these tables show. Each is 5-way, in percent, with
95% intervals, and on test classes unless it says otherwise. Gains are paired against the first row.
[`handful reproduce NAME`](reproduce.md) makes them. A backbone such as `resnet10-84px` is
reduced in size, and stands beside the figure that was published at 224 pixels."""


def results_of(name):
    files = sorted(RESULTS.glob(f"{name}-*.json"))
    return [Findings.model_validate_json(path.read_bytes()) for path in files]


def section(name):
    experiment = read_experiment(name)
    parts = [f"## {experiment.title}", f"`{name}`: {experiment.source}. {experiment.note}".strip()]
    for findings in results_of(name):
        parts.append(findings.tables("markdown", timed=False))
        if (DOCS / (picture := f"pictures/{name}-{findings.backbone}.png")).exists():
            parts.append(f"![{experiment.title}]({picture})")
    return "\n\n".join(filter(None, parts))


def not_run():
    rows = []
    for name in built_in():
        done = {findings.backbone for findings in results_of(name)}
        wanted = read_experiment(name).backbones or ([] if done else ["conv4"])
        if missing := [each for each in wanted if each not in done]:
            rows.append([f"`{name}`", ", ".join(missing)])
    return tabulate(rows, ["Experiment", "Backbones, at the paper's size"], "pipe")


def runs():
    rows = {
        f"`{findings.backbone}-{run}`": [f"`{each.data}`", each.epochs, each.best_epoch]
        for name in built_in()
        for findings in results_of(name)
        for run, each in findings.runs.items()
    }
    cells = [[run, *rest] for run, rest in sorted(rows.items())]
    return tabulate(cells, ["Run", "Data", "Epochs", "Epoch kept"], "pipe")


def page():
    sections = [section(name) for name in built_in() if results_of(name)]
    return "\n\n".join([OPENING, *sections, "## Not run", not_run(), "## The runs", runs()]) + "\n"


if __name__ == "__main__":
    for picture in RESULTS.glob("*.png"):
        picture.replace(DOCS / "pictures" / picture.name)
    (DOCS / "tables.md").write_text(page(), "utf-8")
