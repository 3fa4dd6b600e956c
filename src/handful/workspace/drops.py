"""What to do with each file of a drop, decided from the paths alone before any is sent.

The paths are laid out as empty files, so that the one folder reader can read them.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from handful.data.files import entries
from handful.data.folders import contents, photos_in
from handful.data.formats import UNSUPPORTED, not_read
from handful.data.unchecked import RECORD
from handful.errors import HandfulError
from handful.workspace.layout import label_of, refuse_data_set

ZIP = "a zip is not read here; unpack it, and add its folder"


@dataclass(frozen=True)
class Dropped:
    path: str
    label: str | None = None
    refusal: str | None = None
    named_as_photo: bool = True
    """If not, only its content can tell, and it is no fault for it to be something else."""


def read_drop(paths: Sequence[str], *, as_classes: bool) -> list[Dropped]:
    """The files that are not hidden. With `as_classes`, each has the class of its folder."""
    with tempfile.TemporaryDirectory(prefix="handful-") as scratch:
        top = Path(scratch)
        files = {path: _lay_out(top, path) for path in paths}
        visible = set(_visible_files(top))
        for file in visible:
            if file.suffix.lower() in UNSUPPORTED:  # or the reader would warn of it in the log
                file.unlink()
        photos = set(photos_in(top))
        root = _root_of_classes(top) if as_classes else None
        labelled = {_label(root, photo) for photo in photos}

        def read(path: str, file: Path) -> Dropped:
            if (suffix := file.suffix.lower()) in UNSUPPORTED:
                return Dropped(path, refusal=ZIP if suffix == ".zip" else not_read(suffix))
            label = _label(root, file)
            return Dropped(path, label if label in labelled else None, None, file in photos)

        return [read(path, file) for path, file in files.items() if file in visible]


def _lay_out(top: Path, path: str) -> Path:
    parts = PurePosixPath(path).parts
    if not parts or any(part == ".." or Path(part).name != part or "\0" in part for part in parts):
        raise HandfulError(f"'{path}' is not a path within a folder.")
    file = top.joinpath(*parts)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    return file


def _visible_files(folder: Path) -> list[Path]:
    inside = [folder / name for name in entries(folder)]
    return [file for each in inside for file in (_visible_files(each) if each.is_dir() else [each])]


def _root_of_classes(folder: Path) -> Path:
    """Look through a single folder that holds classes, and is not itself one."""
    subfolders, loose = _stocked(folder)
    if len(subfolders) == 1 and not loose:
        inner, photos = _stocked(subfolders[0])
        if len(inner) > 1 or (inner and not photos):
            return _root_of_classes(subfolders[0])
    try:
        refuse_data_set(folder)
    except HandfulError:
        raise HandfulError("That holds splits, not classes. Add one, such as train.") from None
    if (folder / RECORD).exists():
        raise HandfulError(
            f"A model sorted {folder.name}, so its photos would pass for checked ones. "
            "Open it with `handful serve`, or add it as photos to sort."
        )
    return folder


def _stocked(folder: Path) -> tuple[list[Path], list[Path]]:
    subfolders, photos = contents(folder)
    return [each for each in subfolders if any(photos_in(each))], photos


def _label(root: Path | None, file: Path) -> str | None:
    if root is None or not file.is_relative_to(root):
        return None
    return label_of(file.relative_to(root).parts)
