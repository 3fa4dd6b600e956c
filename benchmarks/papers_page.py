"""Write the tables of docs/papers.md from the files in results/papers/.

python benchmarks/papers_page.py
"""

from pathlib import Path

from handful.experiments.definition import built_in, read_experiment
from handful.experiments.results import Findings

HERE = Path(__file__).parent
PAGE, RESULTS = HERE.parent / "docs/papers.md", HERE / "results/papers"
MARKER = "<!-- benchmarks/papers_page.py writes everything below this line. -->"


def not_run(name, experiment, backbone):
    """The command for a backbone that has no result, with the figures that it is to meet."""
    lines = [
        f"| {row.label} ({table.title}) | {shots} | {figure} | not run |"
        for table in experiment.tables
        for row in table.rows
        for shots, figure in zip(table.shots, row.published.get(backbone, ()), strict=False)
        if figure
    ]
    command = f"`handful reproduce {name} --data DATA_SETS --backbone {backbone}`"
    table = ["", "| | Shots | Published | Measured |", "|---|---:|---:|---|", *lines]
    return "\n".join([f"{backbone}: not run, as it needs a GPU. {command}", *(lines and table)])


def section(name, runs):
    experiment = read_experiment(name)
    parts = [f"## {experiment.title}", f"`{name}`: {experiment.source}. {experiment.note}".strip()]
    for backbone in dict.fromkeys(["conv4", *experiment.backbones]):
        path = RESULTS / f"{name}-{backbone}.json"
        if not path.exists():
            parts.append(not_run(name, experiment, backbone))
            continue
        findings = Findings.model_validate_json(path.read_bytes())
        runs |= {
            f"{backbone}-{run}": (each, findings.hardware) for run, each in findings.runs.items()
        }
        parts.append(findings.markdown())
        if (picture := path.with_suffix(".png")).exists():
            parts.append(f"![{experiment.title}](../{picture.relative_to(HERE.parent).as_posix()})")
        if any(each.details for each in findings.sections):
            parts.append(
                f"[Its figures](../{path.relative_to(HERE.parent).as_posix()}) are in JSON."
            )
    return "\n\n".join(filter(None, parts))


def page():
    runs = {}
    sections = [section(name, runs) for name in built_in()]
    backbones = [
        "| Run | Data | Epochs | Kept | Minutes | Hardware |",
        "|---|---|---:|---:|---:|---|",
    ]
    backbones += [
        f"| `{name}` | `{run.data}` | {run.epochs} | {run.best_epoch} "
        f"| {run.minutes:.0f} | {machine} |"
        for name, (run, machine) in sorted(runs.items())
    ]
    written = PAGE.read_text("utf-8").partition(MARKER)[0]
    return (
        "\n\n".join([written + MARKER, "## The backbones", "\n".join(backbones), *sections]) + "\n"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
