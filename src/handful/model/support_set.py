"""Labelled photos as a network sees them: all that a model is made from, and holds no pixels of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
import numpy.typing as npt

from handful import cache
from handful.data.augmentation import ORIGINAL, View
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.names import name_features
from handful.embedding.store import READING, features_of
from handful.embedding.weights import THOROUGH_BACKBONE
from handful.heads import Floats, Indices
from handful.storage import fingerprint
from handful.trust.cross_validation import assign_folds
from handful.trust.hashing import perceptual_hash
from handful.trust.scenes import Likeness, Placed, group_numbers

if TYPE_CHECKING:  # it brings pydantic, which would add a third to the first prediction
    from handful.task import Method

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
    """[S, D], rounded as a model stores them, so that a refit sees the same numbers."""
    viewed: Indices
    """[K]: the rows of the photos that have other views."""
    views: Halves
    """[V - 1, K, D]"""
    base: tuple[Halves, Indices] | None = None
    """The features [M, D] and classes [M] of the base photos."""
    names: Mapping[str, Halves] = field(default_factory=dict)
    """Each class's name, as the last features of a summary, if the network reads text too."""

    @classmethod
    def empty(cls, backbone: str, embedder: OnnxEmbedder) -> Self:
        nothing = np.empty((0, embedder.dimensions), np.float16)
        return cls(backbone, embedder, (), nothing, np.empty(0, np.intp), nothing[None])

    def revised(
        self, kept: Iterable[SupportPhoto], added: Sequence[Example], method: "Method"
    ) -> Self:
        """Some of these photos, perhaps relabelled, and others. Only what is new is computed."""
        hashes = {photo.digest: photo.perceptual_hash for photo in self.photos}
        features = dict(zip(hashes, self.features, strict=True))
        digests = [self.photos[row].digest for row in self.viewed]
        views = dict(zip(digests, self.views.swapaxes(0, 1), strict=True))
        photos = list(kept)
        wanted = to_view([*(photo for photo in photos if photo.digest in views), *added], method)

        unviewed = [each for each in added if each.digest in wanted and each.digest not in views]
        for digest, found in self._embedded(unviewed, method.support_views):
            features[digest], views[digest] = found[0], found[1:]
        unseen = [each for each in added if each.digest not in features]
        features.update((digest, found[0]) for digest, found in self._embedded(unseen, [ORIGINAL]))
        unhashed = [each for each in added if each.digest not in hashes]
        hashes.update(zip((each.digest for each in unhashed), hashes_of(unhashed), strict=True))

        names = unique_names(added, taken=[photo.name for photo in photos])
        for name, each in zip(names, added, strict=True):
            photos.append(
                SupportPhoto(name, each.label, each.digest, hashes[each.digest], group_key(each))
            )
        photos.sort(key=lambda photo: (photo.label, photo.digest))
        viewed = np.flatnonzero([photo.digest in wanted for photo in photos])
        stacks = [views[photos[row].digest] for row in viewed]
        return replace(
            self,
            photos=tuple(photos),
            features=np.stack([features[photo.digest] for photo in photos]),
            viewed=viewed,
            views=np.stack(stacks, axis=1) if stacks else self.views[:, :0],
            names=self._names_of(sorted({photo.label for photo in photos})),
        )

    def with_views(self, columns: slice = slice(None)) -> Halves:
        """The features [V, K, D] of the viewed photos, of which view 0 is the photo itself."""
        return np.concatenate([self.features[None, self.viewed, columns], self.views[..., columns]])

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({photo.label for photo in self.photos}))

    @cached_property
    def labels(self) -> Indices:
        """Each photo's index into `classes`."""
        index = {name: label for label, name in enumerate(self.classes)}
        return np.array([index[photo.label] for photo in self.photos])

    @cached_property
    def summaries(self) -> Floats:
        """The features that photos are compared by: all but the details."""
        return self.features[:, self.embedder.summary].astype(np.float32)

    @cached_property
    def usual(self) -> Floats:
        """The mean of each feature."""
        return self.features.mean(axis=0, dtype=np.float32)

    @cached_property
    def likeness(self) -> Likeness:
        views = self.with_views(self.embedder.summary)
        return Likeness(self.summaries, self._hashes, self.labels, self.viewed, views)

    @cached_property
    def scenes(self) -> Indices:
        """For each photo, the row of the first photo of its class that shows its scene."""
        return self.likeness.scenes(self.placed, self._groups)

    @property
    def placed(self) -> Placed:
        return self.likeness.place(self.summaries, self._hashes, self.labels)

    def folds(self, count: int) -> Indices:
        return assign_folds(self.labels, self.scenes, group_numbers(self._groups), count)

    def _embedded(
        self, examples: Sequence[Example], views: Sequence[View]
    ) -> Iterator[tuple[str, Halves]]:
        if examples:
            features = features_of(examples, self.embedder, views).astype(np.float16)
            yield from zip((each.digest for each in examples), features.swapaxes(0, 1), strict=True)

    def _names_of(self, classes: Sequence[str]) -> dict[str, Halves]:
        if not self.backbone.endswith(THOROUGH_BACKBONE):
            return {}
        new = [name for name in classes if name not in self.names]
        fresh = (each.astype(np.float16) for each in name_features(new))
        known = {**self.names, **dict(zip(new, fresh, strict=True))}
        return {name: known[name] for name in classes}

    @property
    def _hashes(self) -> list[str]:
        return [photo.perceptual_hash for photo in self.photos]

    @property
    def _groups(self) -> list[str | None]:
        return [photo.group for photo in self.photos]


def to_view(photos: Iterable[SupportPhoto | Example], method: "Method") -> set[str]:
    """The digests of those that get other views, which add little in a large class."""
    classes = defaultdict[str, list[str]](list)
    for photo in photos:
        classes[photo.label].append(photo.digest)
    return {each for group in classes.values() for each in sorted(group)[: method.viewed_per_class]}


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
