"""Where each photo of a pile is to go. It is saved first, so that a killed sort ends the same."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal, Self, TypeAlias

from handful.data.names import composed, portable
from handful.data.unchecked import SET_APART
from handful.errors import HandfulError
from handful.model.model import Model
from handful.pile.filing import numbered
from handful.pile.reading import read_pile
from handful.storage import write_atomically
from handful.trust.selection import Standard

log = logging.getLogger(__name__)

Status: TypeAlias = Literal["ok", "doubtful", "unknown", "unreadable"]

MAX_NAME_BYTES = 240  # of the 255 that disks allow, which leaves room for a number


@dataclass(frozen=True)
class Step:
    source: str
    """Within the pile."""
    digest: str
    target: str
    """Within the output."""
    status: Status
    best_guess: str | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Plan:
    settings: str = ""
    """A fingerprint of the model and the standard."""
    steps: Sequence[Step] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            settings, steps = json.loads(path.read_bytes())
            return cls(settings, [Step(*each) for each in steps])
        except FileNotFoundError:
            return cls()
        except (ValueError, TypeError) as error:
            raise HandfulError(f"{path} is damaged; choose another output") from error

    def write(self, path: Path) -> None:
        content = [self.settings, [astuple(step) for step in self.steps]]
        write_atomically(path, json.dumps(content).encode())


def new_steps(
    model: Model, standard: Standard, digests: Mapping[Path, str], pile: Path, targets: "Targets"
) -> Iterator[Step]:
    folders = dict(zip(model.classes, _class_folders(model.classes), strict=True))

    def step(
        path: Path, status: Status, guess: str | None = None, confidence: float | None = None
    ) -> Step:
        target = targets.take(
            path, folders[guess] if guess and status == "ok" else SET_APART[status]
        )
        return Step(
            path.relative_to(pile).as_posix(), digests[path], target, status, guess, confidence
        )

    # A photo that the model was taught goes where its owner put it.
    taught = {photo.digest: photo.label for photo in model.photos}
    yield from (
        step(path, "ok", taught[key], 1.0) for path, key in digests.items() if key in taught
    )
    found = read_pile(
        [path for path in digests if digests[path] not in taught], model.support.embedder, model
    )
    answers = model.judge(found.scores, found.summaries)
    sure = standard.met_by(answers, model.assessment)
    for path, guess, confidence, known, filed in zip(
        found.photos, answers.guesses, answers.confidence, answers.known, sure, strict=True
    ):
        status: Status = "ok" if filed else "doubtful" if known else "unknown"
        yield step(path, status, model.classes[guess], float(confidence))
    for path, error in found.errors.items():
        log.warning("Cannot read %s", error)
        yield step(path, "unreadable")


class Targets:
    """Hands out paths in the output that no file has, whether or not its disk tells case apart."""

    def __init__(self, output: Path, planned: Sequence[Step]) -> None:
        self._output = output
        self._taken = {_folded(step.target) for step in planned}
        self._candidates: dict[Path, Iterator[Path]] = {}

    def take(self, photo: Path, folder: str) -> str:
        if photo.parent.resolve() == (self._output / folder).resolve():
            return f"{folder}/{photo.name}"  # what was set apart is being sorted again
        name = Path(portable(photo.name))
        wanted = Path(folder, _shortened(name.stem, len(os.fsencode(name.suffix))) + name.suffix)
        free = next(
            each.as_posix()
            for each in self._candidates.setdefault(wanted, numbered(wanted))
            if _folded(each.as_posix()) not in self._taken
            and not os.path.lexists(self._output / each)
        )
        self._taken.add(_folded(free))
        return free


def _class_folders(classes: Sequence[str]) -> list[str]:
    taken, folders = set(SET_APART.values()), []
    for name in classes:
        wanted = _shortened(portable(name))
        spellings = [wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2))]
        folders.append(next(each for each in spellings if _folded(each) not in taken))
        taken.add(_folded(folders[-1]))
    return folders


def _shortened(name: str, reserved: int = 0) -> str:
    while len(os.fsencode(name)) > MAX_NAME_BYTES - reserved and name[1:]:
        name = name[:-1]
    return name


def _folded(name: str) -> str:
    return composed(name).casefold()
