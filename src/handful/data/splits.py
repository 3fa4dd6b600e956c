"""Base, validation and test classes, kept apart."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from handful.data.folders import find_splits, read_classes
from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError, some
from handful.storage import fingerprint

log = logging.getLogger(__name__)

Split: TypeAlias = Literal["train", "val", "test"]
ClassSketches: TypeAlias = Mapping[str, Sequence[str]]


def read_split(data: Path, split: Split) -> LabelledPhotos:
    """One split of `data`. A plain folder is split 64/16/20 by class, the same way every time."""
    if find_splits(data):
        return read_domain(data, split)
    classes = read_classes(data)
    names = sorted(classes, key=fingerprint)  # a fixed shuffle that no seed or library can change
    tests, vals = (max(2, round(share * len(names))) for share in (0.2, 0.16))
    if len(names) < tests + vals + 2:
        raise HandfulError(
            f"{data} has {len(names)} classes; splitting it into train, val and test takes 6"
        )
    parts = {"test": names[:tests], "val": names[tests:][:vals], "train": names[tests + vals :]}
    chosen = {name: classes[name] for name in parts[split]}
    return LabelledPhotos.from_classes(chosen, drop_conflicts=True)


def has_split(data: Path, split: Split) -> bool:
    splits = find_splits(data)
    return split in splits or not splits


def read_domain(data: Path, split: Split) -> LabelledPhotos:
    """One split of `data` if it has splits, and otherwise all of it."""
    splits = find_splits(data)
    if splits and split not in splits:
        raise HandfulError(f"{data} has no {split}/ folder")
    return LabelledPhotos.from_classes(read_classes(splits.get(split, data)), drop_conflicts=True)


def sketch(photos: LabelledPhotos) -> dict[str, list[str]]:
    """A few digests of each class: enough to know the class again under another name."""
    sample = photos.at_most(5)
    return {
        name: [sample.examples[row].digest for row in rows]
        for name, rows in zip(sample.classes, sample.rows, strict=True)
    }


def refuse_overlap(novel: LabelledPhotos, base: ClassSketches, whose: str) -> None:
    """Refuse novel classes that have the name, or most of the photos, of a base class."""
    digests = {example.digest for example in novel.examples}
    names = {name.casefold() for name in novel.classes}
    if shared := [name for name in base if name.casefold() in names]:
        raise HandfulError(
            f"the novel classes overlap with {whose}: {some(shared)} "
            "(if only the names are the same, rename those folders)"
        )
    if shared := [name for name, few in base.items() if 2 * len(digests & set(few)) > len(few)]:
        raise HandfulError(
            f"the novel classes overlap with {whose}, in the photos of {some(shared)}"
        )


def apart_from(novel: LabelledPhotos, base: LabelledPhotos) -> LabelledPhotos:
    """The novel photos, less any strays that are among the base photos too."""
    refuse_overlap(novel, sketch(base), "the base classes")
    refuse_overlap(base, sketch(novel), "the base classes")  # a small class inside a large one
    kept = novel.without({example.digest for example in base.examples})
    if len(kept) < len(novel):
        log.warning("Left out %d photos that are also base photos", len(novel) - len(kept))
    return kept
