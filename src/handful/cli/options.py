"""Kinds of option that several commands share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, Token

from handful.registry import load_plugins
from handful.storage import file_path

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]
Output = Annotated[Path, Parameter(alias="-o")]


def _file_path(_: type, tokens: Sequence[Token]) -> Path:
    return file_path(tokens[0].value)


OutputFile = Annotated[Path, Parameter(alias="-o", converter=_file_path)]
Report = Annotated[Path | None, Parameter(converter=_file_path)]


@Parameter(name="*", group="Set-up")
@dataclass(frozen=True)
class Setup:
    """What the research commands share."""

    device: Literal["cpu", "cuda", "mps"] | None = None
    """Where torch computes. By default a GPU, if there is one that works."""
    plugin: tuple[Path, ...] = ()
    """A Python file that registers a method, a loss or a network of your own."""

    def apply(self) -> None:
        if self.device:
            os.environ["HANDFUL_DEVICE"] = self.device
        load_plugins(self.plugin)


NO_SETUP = Setup()
