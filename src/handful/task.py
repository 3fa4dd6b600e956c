"""What a method is given, and what it gives back. A user's task is a batch of one episode.

E counts episodes, V views of a photo, S support photos, N classes and D features.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from handful.data.augmentation import PLAIN, Augmentation
from handful.errors import HandfulError
from handful.features import Activations, FeatureBank
from handful.heads import Floats, Head, Indices
from handful.settings import Settings

if TYPE_CHECKING:
    from handful.nn.encoders.encoder import Encoder


@dataclass(frozen=True)
class Base:
    """Well-stocked classes, other than the novel ones, that a method may learn from too."""

    features: Floats
    """[M, D], of unit length."""
    labels: Indices
    """[M], in ascending order."""

    @cached_property
    def scatter(self) -> Floats:
        """Each photo's offset from the centre of its class."""
        classes = np.split(self.features, np.flatnonzero(np.diff(self.labels)) + 1)
        return np.concatenate([members - members.mean(axis=0) for members in classes])


@dataclass(frozen=True)
class Support:
    """The labelled photos of a batch of episodes. It holds no queries, so none can leak."""

    features: Floats
    """[E, V, S, D], of unit length. View 0 is the photo itself."""
    targets: Floats
    """[E, S, N], one-hot. A row of zeros is padding and counts for nothing."""
    base: Base | None = None
    images: "SupportImages | None" = None

    def centroids(self) -> Floats:
        """[E, N, D], over all views."""
        shares = self.targets / self.targets.sum(axis=1, keepdims=True)
        views = self.features.shape[1]
        return shares.mT @ (self.features.mean(axis=1) if views > 1 else self.features[:, 0])


class SupportImages:
    """What it takes to tune the network, none of it computed until it is asked for.

    Photos are addressed by their place in an episode's support, so no query can be reached.
    """

    def __init__(self, bank: FeatureBank, rows: Indices, base: FeatureBank | None = None) -> None:
        self._bank, self._rows, self._base = bank, rows, base

    def back(self, depth: int) -> "Encoder":
        return self._bank.encoder.back(depth)

    def activations(
        self,
        depth: int,
        episode: int,
        places: Indices,
        views: Indices | int = 0,
        augmentation: Augmentation = PLAIN,
    ) -> Activations:
        return self._bank.activations(self._rows[episode, places], depth, views, augmentation)

    def base_activations(self, depth: int, rows: Indices) -> Activations:
        assert self._base
        return self._base.activations(rows, depth)

    def tuned_features(
        self,
        back: "Encoder",
        episode: int,
        places: Indices,
        view: int = 0,
        augmentation: Augmentation = PLAIN,
    ) -> Floats:
        return self._bank.tuned_features(back, self._rows[episode, places], view, augmentation)


@dataclass(frozen=True)
class Fitted:
    head: Head
    backs: Sequence["Encoder"] = ()
    """Each episode's tuned last blocks, which its head expects. None if the encoder is frozen."""
    related: Sequence[Sequence[Indices]] = ()
    """For each episode and class, the rows of the base photos that it was aligned with."""

    def __post_init__(self) -> None:
        if not np.isfinite(self.head.weight.sum() + self.head.bias.sum()):
            raise HandfulError("the method diverged; try a lower learning-rate")


class Method(Settings, ABC):
    """A way to learn classes from a support set. Its fields are its settings."""

    name: ClassVar[str] = "custom"
    augmentation: ClassVar[Augmentation] = PLAIN
    closed_form: ClassVar[bool] = False
    tunes: ClassVar[bool] = False
    uses_base: ClassVar[bool] = False
    needs_base: ClassVar[bool] = False
    published: ClassVar[dict[str, object]] = {}
    """Where the paper's settings differ from the defaults."""

    @abstractmethod
    def fit(self, support: Support) -> Fitted: ...

    @property
    def view_count(self) -> int:
        """How many views of each support photo `fit` expects: the `views` setting, if any."""
        return getattr(self, "views", 1)

    @property
    def head_method(self) -> "Method | None":
        """The frozen method that a tuning method ends with, if it keeps no head of its own."""
        return None

    def floats_per_episode(self, rows: int, dimensions: int) -> int:
        """Roughly the memory that one episode of a batch takes."""
        return 4 * self.view_count * rows * dimensions

    def __str__(self) -> str:
        """The text that `parse_method` turns back into this method."""
        changed = self.model_dump(exclude_defaults=True).items()
        settings = ",".join(f"{key.replace('_', '-')}={value}".lower() for key, value in changed)
        return f"{self.name}:{settings}" if settings else self.name
