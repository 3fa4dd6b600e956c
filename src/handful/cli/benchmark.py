from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.console import Console
from rich.table import Column, Table

from handful.benchmark.protocol import Protocol
from handful.cli.options import Flag
from handful.methods import parse_method


def benchmark(
    data: Path,
    /,
    *,
    backbone: str,
    method: tuple[str, ...] = ("prototypes",),
    base: Path | None = None,
    published: Flag = False,
    json: Flag = False,
    protocol: Annotated[Protocol | None, Parameter(name="*", group="Episodes")] = None,
) -> None:
    """Compare methods on the same seeded episodes. Repeat a killed command to resume it.

    Args:
        data: Holds train/, val/ and test/ folders of class folders, or class folders to split.
        backbone: A run from `handful pretrain`, or a timm model's name.
        method: A name, with any settings as in `tat:steps=40,views=8`. Repeat it to compare.
        base: Base classes for the methods that use any. Alignment takes train/ without it.
        published: Use the papers' slow schedules, which tune the whole network.
        json: Print JSON, not a table.
    """
    from handful.benchmark import runner  # `--help` need not wait for torch

    methods = [parse_method(text, published=published) for text in method]
    results = runner.benchmark(data, backbone, methods, protocol, base)
    if json:
        print(dumps([asdict(result) for result in results], indent=1))
        return
    figures = ("Shots", "Accuracy, %", "Paired gain", "ms/episode")
    table = Table(
        Column("Method", overflow="fold"),
        *(Column(title, justify="right", no_wrap=True) for title in figures),
        caption=f"{results[0].episodes} episodes, 95% intervals",
        box=None,
    )
    for index, result in enumerate(results):
        table.add_row(
            result.method,
            str(result.shots),
            result.accuracy_text,
            result.gain_text if index % len(methods) else "",
            f"{1000 * result.seconds_per_episode:,.2f}",
        )
    Console(markup=False, emoji=False).print(table)
