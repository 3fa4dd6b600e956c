"""Labelled photos as a network sees them: all that a model is made from, and holds no pixels of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import numpy.typing as npt

from handful.data.augmentation import View
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.store import features_of
from handful.heads import Floats, Indices
from handful.trust.copies import perceptual_hash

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
            hashed = stream_readable(lambda example: perceptual_hash(example.photo), unseen)
            hashes.update(zip(digests, hashed, strict=True))

        photos, names = list(kept), [example.short_name for example in added]
        uses = Counter([*names, *(photo.name for photo in photos)])
        for name, example in zip(names, added, strict=True):
            unique = name if uses[name] == 1 else f"{name}#{example.digest[:6]}"
            photos.append(
                SupportPhoto(unique, example.label, example.digest, hashes[example.digest])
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
