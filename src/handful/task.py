"""What a method is given, and what it gives back. A user's task is a batch of one episode.

E counts episodes, V views of a photo, S support photos, N classes and D features.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal, Self

import numpy as np

from handful.data.augmentation import ORIGINAL, View
from handful.errors import HandfulError
from handful.heads import Floats, Indices, Mask, Scorer
from handful.settings import Settings

if TYPE_CHECKING:
    from handful.nn.activations import SupportImages
    from handful.nn.encoders.encoder import Encoder


@dataclass(frozen=True)
class Base:
    """Well-stocked classes, other than the novel ones, that a method may learn from too."""

    features: Floats
    """[M, D]"""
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
    """[E, V, S, D], of unit length but for any details. View 0 is the photo itself."""
    targets: Floats
    """[E, S, N], one-hot. A row of zeros is padding and counts for nothing."""
    base: Base | None = None
    images: "SupportImages | None" = None
    weights: Floats | None = None
    """[E, S]: each photo's share of its scene, where some photos show the same one."""
    viewed: tuple[Indices, Floats] | None = None
    """Where a method's `viewed_per_class` leaves photos out: the others' rows [K] and features
    [V, K, D]. `features` then has view 0 alone."""
    details: int = 0
    """How many of the last features are details, for a method that `reads_details`."""
    names: Floats | None = None
    """[N, D]: the classes' names as features, if the network reads text too."""

    @property
    def weighted_targets(self) -> Floats:
        return self.targets if self.weights is None else self.targets * self.weights[..., None]

    def centroids(self) -> Floats:
        """[E, N, D], over all views."""
        targets = self.weighted_targets
        shares = targets / targets.sum(axis=1, keepdims=True)
        views = self.features.shape[1]
        return shares.mT @ (self.features.mean(axis=1) if views > 1 else self.features[:, 0])

    def only(self, kept: Mask) -> Self:
        """The same support, in which the photos that are not `kept` [S] have become padding."""
        return replace(self, targets=self.targets * kept[:, None])


@dataclass(frozen=True)
class Fitted:
    head: Scorer
    tails: Sequence["Encoder"] = ()
    """From a tuning method: each episode's tuned last blocks, which its head expects."""
    related: Sequence[Sequence[Indices]] = ()
    """For each episode and class, the rows of the base photos that it was aligned with."""

    def __post_init__(self) -> None:
        if not isinstance(self.head, Scorer):
            raise HandfulError(f"Fitted takes a Head or a Scorer, not {type(self.head).__name__}")
        if not self.head.is_finite():
            raise HandfulError("the method diverged; try a lower learning-rate")


class Method(Settings, ABC):
    """A way to learn classes from a support set, on frozen features. Its fields are its settings.

    Example:
        >>> class Cosine(Method):
        ...     name = "cosine"
        ...
        ...     def fit(self, support):
        ...         return Fitted(Head.unbiased(unit(support.centroids())))
    """

    name: ClassVar[str] = "custom"
    base: ClassVar[Literal["none", "optional", "required"]] = "none"
    """Whether it learns from base classes too."""
    published: ClassVar[dict[str, object]] = {}
    """Where the paper's settings differ from the defaults."""
    transductive: ClassVar[bool] = False
    """Whether its scorer looks at an episode's queries together. It never has their labels."""
    deployable: ClassVar[bool] = True
    """Whether a model can be made with it, and not only a benchmark."""
    reads_details: ClassVar[bool] = False
    """Whether a model's features are to include its network's details."""
    viewed_per_class: ClassVar[int | None] = None
    """The most photos of a class that a model needs other views of."""

    @abstractmethod
    def fit(self, support: Support) -> Fitted: ...

    @property
    def support_views(self) -> Sequence[View]:
        """The views of each support photo that `fit` is given."""
        return [ORIGINAL]

    @property
    def built_in(self) -> bool:
        return type(self).__module__.startswith("handful.")

    def floats_per_episode(self, rows: int, dimensions: int) -> int:
        """Roughly the memory that one episode of a batch takes."""
        return 4 * len(self.support_views) * rows * dimensions

    def __str__(self) -> str:
        """The text that `parse_method` turns back into this method."""
        changed = self.model_dump(exclude_defaults=True).items()
        settings = ",".join(f"{key.replace('_', '-')}={str(each).lower()}" for key, each in changed)
        return f"{self.name}:{settings}" if settings else self.name


class TuningMethod(Method):
    """A method that changes the network too. It needs the support's `images`, and torch."""

    def head_for(self, tuned: Support, fitted: Fitted) -> Scorer:
        """The head to ship, given the features that the tuned network gives once converted."""
        return fitted.head
