from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from handful.cli.options import NO_SETUP, Flag, Output, Setup
from handful.errors import HandfulError


def reproduce(
    *names: str,
    data: Path | None = None,
    output: Output = Path("reproduced"),
    backbone: str = "conv4",
    size: Annotated[int | None, Parameter(validator=validators.Number(gte=16))] = None,
    weights: Annotated[Path | None, Parameter(validator=validators.Path(exists=True))] = None,
    episodes: Annotated[int | None, Parameter(validator=validators.Number(gte=2))] = None,
    published: Flag = False,
    quick: Flag = False,
    list: Flag = False,
    setup: Setup = NO_SETUP,
) -> None:
    """Run the papers' experiments, or your own. Repeat a killed command to resume it.

    Args:
        names: Experiments from --list, or TOML files.
        data: Holds the data sets: mini-imagenet/ and cub/, as `handful prepare` writes them.
        output: The folder for results, trained runs and finished episodes.
        backbone: conv4, resnet10, resnet12, resnet18 or a timm architecture.
        size: The side of its input, in pixels. As in the papers, 84 for Conv-4 and 224 for ResNets.
        weights: A folder of finished runs to use without training, such as benchmarks/weights.
        episodes: Run this many episodes for every row.
        published: Use the papers' own recipes and schedules, which need a GPU and days.
        quick: A trial run, on tiny pictures and two episodes. Its figures mean nothing.
        list: Show the experiments and their rough cost.
    """
    from handful.experiments.definition import built_in, read_experiment
    from handful.experiments.findings import run_experiment
    from handful.experiments.runner import Runner

    setup.apply()
    if list:
        for name in built_in():
            experiment = read_experiment(name)
            source = " on ".join(filter(None, [experiment.source, ", ".join(experiment.backbones)]))
            print(f"{name}\n  {experiment.title}\n  {source}\n  {experiment.cost}")
        print("\nExperiments share their training and their episodes, so the costs do not add up.")
        return
    if not (names and data):
        raise HandfulError("give an experiment and --data; see `handful reproduce --list`")
    experiments = {Path(name).stem: read_experiment(name) for name in names}
    if len(experiments) < len(names):
        raise HandfulError("two of these experiments have one name, and would share a result file")

    runner = Runner(
        data,
        output,
        backbone=backbone,
        size=size,
        weights=weights,
        published=published,
        quick=quick,
        episodes=episodes,
    )
    for experiment in experiments.values():
        runner.require_data(experiment)
    for name, experiment in experiments.items():
        findings, files = run_experiment(experiment, name, runner)
        parts = [f"## {experiment.title}", findings.tables("markdown"), experiment.note.strip()]
        print(*filter(None, parts), f"Wrote {', '.join(map(str, files))}\n", sep="\n\n")
