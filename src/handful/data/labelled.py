"""A set of labelled photos, each of which occurs once."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import numpy.typing as npt

from handful.data.files import path_within
from handful.data.images import Photo, digest, name_of, read_image
from handful.data.names import class_name, composed
from handful.data.parallel import stream_readable
from handful.errors import HandfulError, some
from handful.storage import fingerprint

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    photo: Photo
    label: str
    digest: str
    group: str | None = None
    """What the user says that the photo shares with others: a part, a patient, a site."""
    folder: Path | None = field(default=None, compare=False)
    """The folder or zip that the user gave, if the photo was found in one."""

    @property
    def short_name(self) -> str:
        """The photo's path from its class folder, or else within `folder`, or else its name.

        Models and reports are passed on, so it holds nothing of the user's other folders.
        """
        if not isinstance(self.photo, str | Path):
            return f"image-{self.digest[:8]}"
        path = Path(self.photo)
        parts = path.parts[max(0, len(self.folder.parts) - 1) :] if self.folder else path.parts
        for start in reversed(range(len(parts) - 1)):
            if class_name(parts[start]) == self.label:
                return composed("/".join([self.label, *parts[start + 1 :]]))
        return composed(str(path_within(path, self.folder)) if self.folder else path.name)


class LabelledPhotos:
    """Examples in class order. A photo that occurs twice in a class counts once."""

    def __init__(self, examples: Iterable[Example], *, drop_conflicts: bool = False) -> None:
        """A photo in two classes is an error; public data sets have some, so they may drop it."""
        first: dict[str, Example] = {}
        conflicts: dict[str, str] = {}
        for example in examples:
            other = first.setdefault(example.digest, example)
            if other.label != example.label:
                conflicts[example.digest] = " and ".join(
                    f"{name_of(each.photo)} ({each.label})" for each in (other, example)
                )
        if conflicts:
            # Empty files are all alike, but what is wrong with them is that they are empty.
            list(stream_readable(lambda key: read_image(first[key].photo, 8), conflicts))
            message = f"the same photo is in two classes: {some(conflicts.values())}"
            if not drop_conflicts:
                raise HandfulError(message)
            log.warning("Left out, because %s", message)
        kept = (example for key, example in first.items() if key not in conflicts)
        self.examples = sorted(kept, key=lambda example: example.label)
        self.classes = sorted({example.label for example in self.examples})

    @classmethod
    def from_lists(
        cls, photos: Sequence[Photo], labels: Sequence[str], *, drop_conflicts: bool = False
    ) -> Self:
        examples = map(Example, photos, map(class_name, labels), map(digest, photos))
        return cls(examples, drop_conflicts=drop_conflicts)

    @classmethod
    def from_classes(
        cls, classes: Mapping[str, Sequence[Photo]], *, drop_conflicts: bool = False
    ) -> Self:
        photos = [photo for members in classes.values() for photo in members]
        labels = [name for name, members in classes.items() for _ in members]
        return cls.from_lists(photos, labels, drop_conflicts=drop_conflicts)

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def labels(self) -> npt.NDArray[np.intp]:
        """Each example's index into `classes`."""
        index = {name: label for label, name in enumerate(self.classes)}
        return np.array([index[example.label] for example in self.examples], dtype=np.intp)

    @cached_property
    def rows(self) -> list[npt.NDArray[np.intp]]:
        """The rows of each class."""
        return np.split(np.arange(len(self)), np.cumsum(np.bincount(self.labels))[:-1])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([(example.label, example.digest) for example in self.examples])

    def at_most(self, per_class: int) -> Self:
        """A sample of each class, chosen by digest, as the order of files is seldom random."""
        by_class = ([self.examples[row] for row in rows] for rows in self.rows)
        shuffled = (sorted(members, key=lambda example: example.digest) for members in by_class)
        return type(self)(example for members in shuffled for example in members[:per_class])

    def without(self, digests: Collection[str]) -> Self:
        return type(self)(example for example in self.examples if example.digest not in digests)

    def without_classes(self, names: Collection[str]) -> Self:
        if missing := sorted(set(names) - set(self.classes)):
            raise HandfulError(f"there are no such classes to leave out: {some(missing)}")
        return type(self)(example for example in self.examples if example.label not in names)
