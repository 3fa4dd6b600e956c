"""The `handful` command. Each subcommand is imported only when it runs."""

import io
import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from handful.errors import HandfulError

COMMANDS = {
    "fit": "Learn classes from class folders, or from a table of labels.",
    "predict": "Classify photos with a model.",
    "suggest": "Pick the photos of a pile that are most worth labelling.",
    "sort": "Sort a pile of photos into class folders.",
    "evaluate": "Score a model on labelled photos.",
    "update": "Add, relabel or remove photos and classes.",
    "export": "Write a model as one ONNX file.",
    "serve": "Teach and test a classifier in the browser, or serve a model.",
    "demo": "Learn handwritten digits from five examples each.",
    "prepare": "Split mini-ImageNet or CUB as the papers do.",
    "pretrain": "Train a backbone on base classes.",
    "benchmark": "Compare methods on the same seeded episodes.",
    "reproduce": "Run the papers' experiments, or your own.",
}


def _one_line(error: CycloptsError) -> str:
    """Settings raise their own clear error, which pydantic and then cyclopts wrap."""
    problems: list[dict[str, Any]] = getattr(error.__cause__, "errors", list)()
    cause = problems[0].get("ctx", {}).get("error") if problems else None
    return f"handful: {cause or error}"


app = App(
    name="handful",
    help="Learn new image classes from a handful of photos.",
    default_parameter=Parameter(negative_iterable=(), negative_none=()),
    error_formatter=_one_line,
    result_action="return_int_as_exit_code_else_zero",
)
for order, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"{__name__}.{name}:{name}", name=name, help=summary, sort_key=order)


class BesideProgress(logging.Handler):
    """Log to standard error without breaking up a progress bar, and warn of each thing once."""

    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        if (message := record.getMessage()) not in self._warned:
            tqdm.write(message, sys.stderr)
        if record.levelno >= logging.WARNING:
            self._warned.add(message)


def main(arguments: Sequence[str] | None = None) -> int:
    log = logging.getLogger("handful")
    log.handlers, log.propagate = [BesideProgress()], False
    log.setLevel(logging.INFO)
    warnings.filterwarnings("ignore", module="PIL")  # about files that we read or refuse anyway
    if isinstance(sys.stdout, io.TextIOWrapper):  # names stay intact whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        return app(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return 0
    except (HandfulError, OSError, ImportError) as error:
        cause = error.__cause__ if isinstance(error, ImportError) else None  # cyclopts wraps it
        if not isinstance(cause or error, HandfulError | OSError):
            raise
        print(f"handful: {cause or error}", file=sys.stderr)
        return 1
