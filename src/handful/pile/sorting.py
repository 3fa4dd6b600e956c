"""Sort a pile into a folder for each class."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from handful.data.files import in_zip, is_folder
from handful.data.folders import every_photo_in, photos_in
from handful.data.parallel import stream
from handful.data.unchecked import PLANS, read_unchecked, write_unchecked
from handful.errors import HandfulError, UnreadableImageError
from handful.model.archive import as_model
from handful.model.model import Model
from handful.model.tables import COLUMNS, for_spreadsheets, write_table
from handful.pile.filing import numbered, place
from handful.pile.plan import Plan, Step, Targets, new_steps
from handful.pile.reading import known_digest
from handful.progress import track
from handful.storage import fingerprint, require_writable_folder, sole_writer, write_atomically
from handful.trust.selection import DEFAULT_ACCURACY, Share, Standard

TABLE = "answers.csv"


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
        left: After a move, every file that the pile still holds, such as videos and sidecars.
    """

    photos: list[SortedPhoto]
    table: Path | None
    caveat: str | None
    failures: list[str]
    left: list[Path]

    @property
    def counts(self) -> dict[str, int]:
        """The number of photos in each folder."""
        return dict(sorted(Counter(each.sorted_to.split("/")[0] for each in self.photos).items()))


def sort(
    model: Model | str | Path,
    pile: str | Path,
    output: str | Path,
    *,
    accuracy: Share = DEFAULT_ACCURACY,
    stricter: Mapping[str, Share] | None = None,
    move: bool = False,
    dry_run: bool = False,
) -> Sorting:
    """Copy each photo into its class's folder; set apart the doubtful, unknown and unreadable.

    No file is overwritten or lost. If it is interrupted, the same call finishes the job.

    Args:
        model: A model, or its file.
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
    model, pile, output = as_model(model), Path(pile), Path(output)
    standard = Standard.of(accuracy, stricter or {})
    caveat = standard.caveat(model.assessment)
    _check(pile, output, move)
    record = output / PLANS / f"{fingerprint(pile.resolve())}.json"
    with sole_writer(output):
        digests, failures = _contents(pile, output)
        earlier = _following_corrections(Plan.read(record), pile, output)
        plan = _plan(model, standard, digests, pile, output, earlier)
        photos = [_row(step, pile) for step in plan.steps]
        if not photos:
            raise HandfulError(failures[0] if failures else f"{pile} holds no photos")
        if dry_run:
            return Sorting(photos, None, caveat, failures, [])
        _record_unchecked(set(plan.steps) - set(earlier.steps), model, output)
        plan.write(record)
        waiting = [step for step in plan.steps if digests.get(pile / step.source) == step.digest]
        failures += _carry_out(waiting, pile, output, move)
        left = _left_in(pile, output) if move else []
        return Sorting(photos, _write_table(photos, output), caveat, failures, left)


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


def _following_corrections(plan: Plan, pile: Path, output: Path) -> Plan:
    """A photo that has since been moved within the output stays where it was put."""
    if not (gone := [step for step in plan.steps if not (output / step.target).exists()]):
        return plan
    planned = {output / step.target for step in plan.steps}
    inner = pile.resolve() if pile.resolve().is_relative_to(output.resolve()) else None
    strays = {}
    for path in photos_in(output):
        if path not in planned and not (inner and path.resolve().is_relative_to(inner)):
            with suppress(UnreadableImageError):
                strays[known_digest(path)] = path.relative_to(output).as_posix()
    moved = {step: strays.pop(step.digest) for step in gone if step.digest in strays}
    return replace(
        plan, steps=[replace(each, target=moved.get(each, each.target)) for each in plan.steps]
    )


def _left_in(pile: Path, output: Path) -> list[Path]:
    files = (path for path in pile.rglob("[!.]*") if path.is_file())
    if pile.resolve().is_relative_to(output.resolve()):
        return sorted(files)
    return sorted(path for path in files if not path.resolve().is_relative_to(output.resolve()))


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


def _record_unchecked(steps: Iterable[Step], model: Model, output: Path) -> None:
    checked = {(photo.digest, photo.label) for photo in model.photos}
    filed = {
        step.digest: step.target.split("/")[0]
        for step in steps
        if step.status == "ok" and (step.digest, step.best_guess) not in checked
    }
    if filed:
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
    content = for_spreadsheets(text.getvalue())
    for path in numbered(output / TABLE):
        if not os.path.lexists(path):
            write_atomically(path, content)
        with suppress(OSError):
            if path.read_bytes() == content:
                break
    return path
