"""Kinds of option that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

from handful.storage import file_path

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]
Output = Annotated[Path, Parameter(alias="-o")]


def _file_path(_: type, tokens: Sequence[Token]) -> Path:
    return file_path(tokens[0].value)


OutputFile = Annotated[Path, Parameter(alias="-o", converter=_file_path)]
Report = Annotated[Path | None, Parameter(converter=_file_path)]
