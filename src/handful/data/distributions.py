"""The papers' data sets, from the form in which they are distributed to split folders."""

import csv
import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from handful.data.folders import read_classes
from handful.errors import HandfulError, some
from handful.progress import track

Name: TypeAlias = Literal["mini-imagenet", "cub"]
Splits: TypeAlias = dict[str, dict[str, list[Path]]]

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Distribution:
    read: Callable[[Path], Splits]
    classes: tuple[int, int, int]
    images: int


def prepare(name: Name, source: Path, output: Path) -> Distribution:
    """Copy a data set, from a folder or a tar archive, into `output`: whole, or not at all."""
    if not source.exists():
        raise HandfulError(f"{source} does not exist")
    if output.exists():
        raise HandfulError(f"{output} exists; choose another output")
    distribution = DISTRIBUTIONS[name]
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=output.parent) as scratch:
        unpacked, result = Path(scratch, "unpacked"), Path(scratch, "result")
        splits = distribution.read(_unpack(source, unpacked) if source.is_file() else source)
        copies = {
            result / split / label / image.name: image
            for split, classes in splits.items()
            for label, images in classes.items()
            for image in images
        }
        found = (tuple(len(splits[split]) for split in SPLITS), len(copies))
        if found != (distribution.classes, distribution.images):
            raise HandfulError(
                f"{name} has {_counts(distribution.classes, distribution.images)}, "
                f"but {source} has {_counts(*found)}"
            )
        if len(set(copies.values())) < len(copies):
            raise HandfulError(f"{source} lists the same image in two classes")
        if missing := [image for image in copies.values() if not image.is_file()]:
            raise HandfulError(f"these images are listed but missing: {some(missing)}")
        for target, image in track(copies.items(), "Copying"):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(image, target)
        result.rename(output)
    return distribution


def _mini_imagenet(source: Path) -> Splits:
    """Ravi and Larochelle's three CSV files, beside an `images` folder."""
    folder = _holder_of("train.csv", source)
    splits: Splits = {}
    for split in SPLITS:
        path, classes = folder / f"{split}.csv", defaultdict(list)
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [[cell.strip() for cell in row] for row in csv.reader(file)]
        header, *rows = [row for row in rows if any(row)] or [[]]
        if [cell.lower() for cell in header[:2]] != ["filename", "label"]:
            raise HandfulError(f"{path} must be UTF-8, and start with the line filename,label")
        for row in rows:
            # Both become parts of a path, so neither may lead out of its folder.
            if len(row) < 2 or not row[1].isalnum() or Path(row[0]).name != row[0]:
                raise HandfulError(f"in {path}, '{','.join(row)}' is not a file name and a label")
            classes[row[1]].append(folder / "images" / row[0])
        if shared := [label for other in splits.values() for label in other if label in classes]:
            raise HandfulError(f"{path} repeats classes of another split: {some(shared)}")
        splits[split] = classes
    return splits


def _cub(source: Path) -> Splits:
    """Of the sorted classes, even ones train, and the odd ones alternately validate and test."""
    classes = list(read_classes(_holder_of("images", source) / "images").items())
    return {"train": dict(classes[::2]), "val": dict(classes[1::4]), "test": dict(classes[3::4])}


DISTRIBUTIONS: dict[Name, Distribution] = {
    "mini-imagenet": Distribution(_mini_imagenet, (64, 16, 20), 60_000),
    "cub": Distribution(_cub, (100, 50, 50), 11_788),
}


def _holder_of(name: str, source: Path) -> Path:
    """`source`, or the folder in it that an archive wrapped its contents in."""
    for path in [*source.glob(name), *sorted(source.glob(f"*/{name}"))]:
        return path.parent
    raise HandfulError(f"cannot find {name} in the data set; give the folder that holds it")


def _unpack(archive: Path, folder: Path) -> Path:
    try:
        with tarfile.open(archive) as contents:
            contents.extractall(folder, filter="data")
            assert contents.fileobj
            contents.fileobj.read(-1)  # a compressed archive's checksum comes last
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise HandfulError(f"{archive} is not a whole tar archive; give its folder") from error
    return folder


def _counts(classes: tuple[int, ...], images: int) -> str:
    return f"{'/'.join(map(str, classes))} classes and {images:,} images"
