"""Kinds of option that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, Token

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]
Output = Annotated[Path, Parameter(alias="-o")]


def _file_path(_: type, tokens: Sequence[Token]) -> Path:
    """`Path` would drop the slash that shows that a folder was meant."""
    text = tokens[0].value
    if text.endswith(("/", os.sep)):
        raise ValueError(f"{text} is a folder; give the name of the file to write")
    return Path(text)


OutputFile = Annotated[Path, Parameter(alias="-o", converter=_file_path)]
Report = Annotated[Path | None, Parameter(converter=_file_path)]
