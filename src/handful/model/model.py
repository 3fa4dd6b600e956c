"""A fitted model, and what it says about a photo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from handful.data.folders import expand
from handful.data.images import Photo, name_of
from handful.data.parallel import stream
from handful.embedding.embedder import Embedder
from handful.errors import UnreadableImageError
from handful.heads import Floats, Head, softmax

NEIGHBOURS = 3


@dataclass(frozen=True)
class Judgement:
    """What a model that had not seen a labelled photo made of it."""

    guess: str
    confidence: float
    label_probability: float
    unknown: bool


@dataclass(frozen=True)
class SupportPhoto:
    name: str
    label: str
    digest: str
    likeness: str
    """A perceptual hash, to know its copies by."""
    held_out: Judgement | None = None
    """None for a copy of another photo, and for the only photo of a class."""


@dataclass(frozen=True)
class Neighbour:
    name: str
    label: str
    similarity: float


@dataclass(frozen=True)
class Prediction:
    path: str
    status: Literal["ok", "unknown", "unreadable"]
    best_guess: str | None = None
    confidence: float | None = None
    """The probability of `best_guess`, if the photo is of one of the classes."""
    probabilities: dict[str, float] = field(default_factory=dict, repr=False)
    nearest: tuple[Neighbour, ...] = field(default=(), repr=False)
    error: str | None = None

    @property
    def label(self) -> str | None:
        """The best guess, or None for a photo that is unlike the support or unreadable."""
        return self.best_guess if self.status == "ok" else None

    def as_dict(self) -> dict[str, Any]:
        nearest = [vars(neighbour) for neighbour in self.nearest]
        return {"path": self.path, "label": self.label} | vars(self) | {"nearest": nearest}


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    method: str
    backbone: str
    threshold: float
    """A photo less similar than this to every support photo is unknown."""
    photos: tuple[SupportPhoto, ...] = field(repr=False)
    features: npt.NDArray[np.float16] = field(repr=False)
    """[V, S, D], the views of each of `photos`."""
    head: Head = field(repr=False)
    """Its scores are calibrated logits."""
    embedder: Embedder = field(repr=False)
    base: tuple[npt.NDArray[np.float16], npt.NDArray[np.intp]] | None = field(
        default=None, repr=False
    )
    """The features [M, D] and classes [M] of the base photos, which an update needs again."""
    tuned: bool = False
    related: dict[str, list[str]] = field(default_factory=dict, repr=False)
    """The base classes that each class was aligned with."""

    def predict(self, photos: Photo | Iterable[Photo]) -> list[Prediction]:
        """Classify a file, a folder, a PIL image or an array, or any number of them."""
        return list(self.stream(photos))

    def stream(self, photos: Photo | Iterable[Photo]) -> Iterator[Prediction]:
        """Like `predict`, but yields each answer when it is ready, in constant memory."""
        return stream(self._predict_one, expand(photos))

    def classify(self, features: Floats, path: str) -> Prediction:
        """The answer for a photo whose features [D] are known."""
        probabilities = softmax(self.head(features[None, None]))[0, 0]
        best = int(probabilities.argmax())
        similarities = self.anchors @ features
        nearest = tuple(
            Neighbour(self.photos[row].name, self.photos[row].label, float(similarities[row]))
            for row in np.argsort(-similarities, kind="stable")[:NEIGHBOURS]
        )
        return Prediction(
            path,
            "ok" if nearest[0].similarity >= self.threshold else "unknown",
            self.classes[best],
            float(probabilities[best]),
            dict(zip(self.classes, probabilities.tolist(), strict=True)),
            nearest,
        )

    @cached_property
    def anchors(self) -> Floats:
        """The features [S, D] of the support photos themselves."""
        return self.features[0].astype(np.float32)

    def _predict_one(self, photo: Photo) -> Prediction:
        try:
            return self.classify(self.embedder.embed(photo), name_of(photo))
        except UnreadableImageError as error:
            return Prediction(name_of(photo), "unreadable", error=str(error))
