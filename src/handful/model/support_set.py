"""Labelled photos as a network sees them: all that a model is made from, and holds no pixels of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import numpy.typing as npt

from handful import cache
from handful.data.augmentation import View
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.store import READING, features_of
from handful.heads import Floats, Indices
from handful.storage import fingerprint
from handful.trust.cross_validation import assign_folds
from handful.trust.hashing import perceptual_hash
from handful.trust.scenes import Likeness, Placed, group_numbers

Halves: TypeAlias = npt.NDArray[np.float16]


@dataclass(frozen=True)
class SupportPhoto:
    name: str
    """No other photo of the model has it."""
    label: str
    digest: str
    """Of the file's content."""
    perceptual_hash: str
    """To know its copies by."""
    group: str | None = None
    """A fingerprint of the group that the user gave it, which may be a patient's name."""
    updated: bool = False
    """Whether `update` added or relabelled it, so that no folder may have it as it is here."""


@dataclass(frozen=True, eq=False)
class SupportSet:
    backbone: str
    embedder: OnnxEmbedder
    photos: tuple[SupportPhoto, ...]
    """In an order that depends on content alone, so that an update equals a fresh fit."""
    features: Halves
    """[V, S, D], rounded as a model stores them, so that a refit sees the same numbers."""
    base: tuple[Halves, Indices] | None = None
    """The features [M, D] and classes [M] of the base photos."""

    @classmethod
    def empty(cls, backbone: str, embedder: OnnxEmbedder) -> Self:
        return cls(backbone, embedder, (), np.empty((1, 0, embedder.dimensions), np.float16))

    def revised(
        self, kept: Iterable[SupportPhoto], added: Sequence[Example], views: Sequence[View]
    ) -> Self:
        """Some of these photos, perhaps relabelled, and others. Only unseen ones are read."""
        hashes = {photo.digest: photo.perceptual_hash for photo in self.photos}
        features = dict(zip(hashes, self.features.swapaxes(0, 1), strict=True))
        if unseen := [example for example in added if example.digest not in hashes]:
            digests = [example.digest for example in unseen]
            fresh = features_of(unseen, self.embedder, views).astype(np.float16)
            features.update(zip(digests, fresh.swapaxes(0, 1), strict=True))
            hashed = hashes_of(unseen)
            hashes.update(zip(digests, hashed, strict=True))

        photos = list(kept)
        names = unique_names(added, taken=[photo.name for photo in photos])
        for name, each in zip(names, added, strict=True):
            photos.append(
                SupportPhoto(name, each.label, each.digest, hashes[each.digest], group_key(each))
            )
        photos.sort(key=lambda photo: (photo.label, photo.digest))
        stacked = np.stack([features[photo.digest] for photo in photos], axis=1)
        return replace(self, photos=tuple(photos), features=stacked)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({photo.label for photo in self.photos}))

    @cached_property
    def labels(self) -> Indices:
        """Each photo's index into `classes`."""
        index = {name: label for label, name in enumerate(self.classes)}
        return np.array([index[photo.label] for photo in self.photos])

    @cached_property
    def originals(self) -> Floats:
        """The features [S, D] of the photos themselves, without their other views."""
        return self.features[0].astype(np.float32)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.features, self._hashes, self.labels)

    @cached_property
    def scenes(self) -> Indices:
        """For each photo, the row of the first photo of its class that shows its scene."""
        return self.likeness.scenes(self.placed, self._groups)

    @property
    def placed(self) -> Placed:
        return self.likeness.place(self.originals, self._hashes, self.labels)

    def folds(self, count: int) -> Indices:
        return assign_folds(self.labels, self.scenes, group_numbers(self._groups), count)

    @property
    def _hashes(self) -> list[str]:
        return [photo.perceptual_hash for photo in self.photos]

    @property
    def _groups(self) -> list[str | None]:
        return [photo.group for photo in self.photos]


def unique_names(examples: Sequence[Example], taken: Iterable[str] = ()) -> list[str]:
    names = [example.short_name for example in examples]
    uses = Counter([*names, *taken])
    return [
        name if uses[name] == 1 else f"{name}#{example.digest[:6]}"
        for name, example in zip(names, examples, strict=True)
    ]


def hashes_of(examples: Sequence[Example]) -> list[str]:
    def hashed(example: Example) -> str:
        entry = cache.entry("photos", "hash", READING, example.digest)
        return cache.remembered(entry, lambda: perceptual_hash(example.photo).encode()).decode()

    return list(stream_readable(hashed, examples))


def group_key(example: Example) -> str | None:
    return example.group and fingerprint("group", example.group)[:16]
