from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from handful.benchmark.protocol import Protocol
from handful.benchmark.tables import Format, table
from handful.cli.options import NO_SETUP, Flag, Setup
from handful.methods import parse_method


def benchmark(
    data: Path,
    /,
    *,
    backbone: str,
    method: tuple[str, ...] = ("prototypes",),
    base: Path | None = None,
    published: Flag = False,
    format: Format = "text",
    json: Flag = False,
    protocol: Annotated[Protocol | None, Parameter(name="*", group="Episodes")] = None,
    setup: Setup = NO_SETUP,
) -> None:
    """Compare methods on the same seeded episodes. Repeat a killed command to resume it.

    Args:
        data: Holds train/, val/ and test/ folders of class folders, or class folders to split.
        backbone: A run from `handful pretrain`, or a timm model's name.
        method: A name, with any settings as in `tat:steps=40,views=8`. Repeat it to compare.
        base: Base classes for the methods that use any. Alignment takes train/ without it.
        published: Use the papers' slow schedules, which tune the whole network.
        format: How to lay out the table.
        json: Print JSON, not a table.
    """
    from handful.benchmark import runner  # `--help` need not wait for torch

    setup.apply()
    methods = [parse_method(text, published=published) for text in method]
    results = runner.benchmark(data, backbone, methods, protocol, base)
    if json:
        print(dumps([asdict(result) for result in results], indent=1))
        return
    print(table(results, format))
    if format != "csv":
        unequal = f", Dirichlet {protocol.dirichlet:g}" if protocol and protocol.dirichlet else ""
        comment = "% " * (format == "latex")
        print(f"\n{comment}{results[0].episodes} episodes{unequal}, 95% intervals")
