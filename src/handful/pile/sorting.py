"""Sort a pile into a folder for each class."""

import io
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from handful.data.files import in_zip, is_folder
from handful.data.folders import every_photo_in
from handful.data.parallel import stream
from handful.data.unchecked import read_unchecked, write_unchecked
from handful.errors import HandfulError, UnreadableImageError
from handful.model.model import Model
from handful.model.tables import COLUMNS, write_table
from handful.pile.filing import numbered, place
from handful.pile.plan import Plan, Step, Targets, new_steps
from handful.pile.reading import known_digest
from handful.progress import track
from handful.storage import fingerprint, require_writable_folder, sole_writer, write_atomically
from handful.trust.selection import DEFAULT_ACCURACY, Standard

PLANS, TABLE = ".sorting", "answers.csv"


@dataclass(frozen=True)
class SortedPhoto:
    """One row of the table that `handful.sort` writes.

    Attributes:
        path: Where the photo was in the pile.
        label: The class that it was filed in, or None if it was set apart.
        best_guess: The likeliest class, also for a photo that was set apart.
        confidence: The probability of `best_guess`.
        status: `ok`, `doubtful`, `unknown` or `unreadable`.
        sorted_to: Its path within the output.
    """

    path: str
    label: str | None
    best_guess: str | None
    confidence: float | None
    status: str
    sorted_to: str


@dataclass(frozen=True)
class Sorting:
    """What `handful.sort` did or, in a dry run, would do.

    Attributes:
        photos: Where each photo went.
        table: The CSV that lists them. None in a dry run.
        caveat: Why the accuracy that was asked for cannot be promised, if it cannot.
        failures: The photos that are still only in the pile, each with the reason.
    """

    photos: list[SortedPhoto]
    table: Path | None
    caveat: str | None
    failures: list[str]

    @property
    def counts(self) -> dict[str, int]:
        """The number of photos in each folder."""
        return dict(sorted(Counter(each.sorted_to.split("/")[0] for each in self.photos).items()))


def sort(
    model: Model,
    pile: str | Path,
    output: str | Path,
    *,
    accuracy: float = DEFAULT_ACCURACY,
    stricter: Mapping[str, float] | None = None,
    move: bool = False,
    dry_run: bool = False,
) -> Sorting:
    """Copy each photo into its class's folder; set apart the doubtful, unknown and unreadable.

    No file is overwritten or lost. If it is interrupted, the same call finishes the job.

    Args:
        model: From `handful.fit` or `handful.load`.
        pile: A folder or zip of photos, at any depth.
        output: The folder to sort into, new or existing.
        accuracy: The share of the filed photos that should be right. 0 files every known photo.
        stricter: A higher share for the photos that are filed in some classes.
        move: Move the photos, and do not copy them.
        dry_run: Change nothing.

    Raises:
        HandfulError: The pile holds no photos, or `output` cannot be written or has these photos
            already, as another model or accuracy sorted them.

    Example:
        >>> print(handful.sort(model, "pile/", "sorted/", stricter={"good": 0.99}).counts)
    """
    pile, output, standard = Path(pile), Path(output), Standard(accuracy, stricter or {})
    caveat = standard.caveat(model.assessment)
    _check(pile, output, move)
    record = output / PLANS / f"{fingerprint(pile.resolve())}.json"
    with sole_writer(output):
        digests, failures = _contents(pile, output)
        plan = _plan(model, standard, digests, pile, output, Plan.read(record))
        photos = [_row(step, pile) for step in plan.steps]
        if not photos:
            raise HandfulError(failures[0] if failures else f"{pile} holds no photos")
        if dry_run:
            return Sorting(photos, None, caveat, failures)
        plan.write(record)
        _record_unchecked(plan, model, output)
        waiting = [step for step in plan.steps if digests.get(pile / step.source) == step.digest]
        failures += _carry_out(waiting, pile, output, move)
        return Sorting(photos, _write_table(photos, output), caveat, failures)


def _check(pile: Path, output: Path, move: bool) -> None:
    if not is_folder(pile):
        raise HandfulError(f"{pile} is not a folder or a zip")
    if move and in_zip(pile):
        raise HandfulError(f"photos cannot be moved out of a zip; copy them, or unpack {pile}")
    if pile.resolve() == output.resolve():
        raise HandfulError(f"the output cannot be the pile itself; try {output / 'sorted'}")
    require_writable_folder(output)


def _contents(pile: Path, output: Path) -> tuple[dict[Path, str], list[str]]:
    """The digest of each of the pile's files, and the reasons why some cannot even be copied."""

    def identify(path: Path) -> str | UnreadableImageError:
        try:
            return known_digest(path)
        except UnreadableImageError as error:
            return error

    # A linked folder can show one file twice, or lead into the output.
    files = {path.parent.resolve() / path.name: path for path in every_photo_in(pile)}
    if not pile.resolve().is_relative_to(inside := output.resolve()):
        files = {real: path for real, path in files.items() if not real.is_relative_to(inside)}
    found = dict(zip(files.values(), stream(identify, files.values()), strict=True))
    digests = {path: each for path, each in found.items() if isinstance(each, str)}
    return digests, [str(each) for path, each in found.items() if path not in digests]


def _plan(
    model: Model, standard: Standard, digests: dict[Path, str], pile: Path, output: Path, old: Plan
) -> Plan:
    """The earlier plan for this pile, with steps for the photos that have come since."""
    settings, steps = fingerprint(model.fingerprint, standard), list(old.steps)
    if old.settings != settings:
        for step in steps:
            source, target = pile / step.source, output / step.target
            if (
                digests.get(source) == step.digest
                and target.exists()
                and not target.samefile(source)
            ):
                raise HandfulError(
                    f"{output} has photos of this pile as another model or accuracy sorted them; "
                    "choose another output"
                )
        steps = []
    planned = {(pile / step.source, step.digest) for step in steps}
    if new := {path: key for path, key in digests.items() if (path, key) not in planned}:
        steps += new_steps(model, standard, new, pile, Targets(output, steps))
    return Plan(settings, steps)


def _row(step: Step, pile: Path) -> SortedPhoto:
    label = step.best_guess if step.status == "ok" else None
    path = str(pile / step.source)
    return SortedPhoto(path, label, step.best_guess, step.confidence, step.status, step.target)


def _record_unchecked(plan: Plan, model: Model, output: Path) -> None:
    checked = {(photo.digest, photo.label) for photo in model.photos}
    filed = {
        step.digest: step.target.split("/")[0]
        for step in plan.steps
        if step.status == "ok" and (step.digest, step.best_guess) not in checked
    }
    write_unchecked(output, read_unchecked(output) | filed)


def _carry_out(steps: list[Step], pile: Path, output: Path, move: bool) -> list[str]:
    failures = []
    # A link goes first, while the file that it leads to is still there.
    for step in track(
        sorted(steps, key=lambda step: not (pile / step.source).is_symlink()), "Filing"
    ):
        try:
            place(pile / step.source, output / step.target, move=move)
        except (OSError, HandfulError) as error:
            reason = getattr(error, "strerror", None)
            failures.append(f"{pile / step.source}: {reason}" if reason else str(error))
    return failures


def _write_table(photos: list[SortedPhoto], output: Path) -> Path:
    """An earlier table may have been corrected by hand, so it stays."""
    write_table(map(vars, photos), [*COLUMNS, "sorted_to"], text := io.StringIO())
    content = text.getvalue().encode("utf-8-sig", "surrogateescape")  # Excel needs the mark
    for path in numbered(output / TABLE):
        if not os.path.lexists(path):
            write_atomically(path, content)
        with suppress(OSError):
            if path.read_bytes() == content:
                break
    return path
