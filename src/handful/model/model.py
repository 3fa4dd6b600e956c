"""A fitted model, and what a user does with one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handful.data.containers import Photos
from handful.data.folders import expand
from handful.data.images import Photo, name_of
from handful.data.parallel import stream, stream_readable
from handful.errors import UnreadableImageError
from handful.heads import Floats, Scorer, nearest_similarity
from handful.model.prediction import Neighbour, Prediction
from handful.model.support_set import SupportPhoto, SupportSet
from handful.storage import fingerprint
from handful.trust.assessment import Assessment
from handful.trust.calibration import probabilities
from handful.trust.selection import Answers

NEIGHBOURS = 3


@dataclass(frozen=True, eq=False)
class Model:
    """An image classifier, from `handful.fit` or `handful.load`. It never changes.

    Attributes:
        classes: The names of the classes, sorted.
        assessment: How well it did on each of its photos when that photo was held out.
        method: The method that fitted it, with any settings.
        tuned: Whether its network was tuned on its photos, so that it cannot be updated.

    Example:
        >>> model = handful.fit("photos/")
        >>> print(model.assessment.balanced_accuracy.value)
        >>> answers = model.predict("unsorted/")
        >>> model.save("my.handful")
    """

    classes: tuple[str, ...] = field(init=False)
    method: str
    assessment: Assessment
    support: SupportSet = field(repr=False)
    head: Scorer = field(repr=False)
    temperature: float = field(repr=False)
    """Divides the head's scores into calibrated logits."""
    threshold: float = field(repr=False)
    """A photo less similar than this to every support photo is unknown."""
    tuned: bool = False
    related: dict[str, list[str]] = field(default_factory=dict, repr=False)
    """The base classes that each class was aligned with."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", self.support.classes)

    @property
    def photos(self) -> tuple[SupportPhoto, ...]:
        """The name and label of each photo that it was fitted on."""
        return self.support.photos

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the answers."""
        arrays = [each.tobytes() for each in self.head.arrays().values()]
        network = self.support.embedder.fingerprint
        return fingerprint(network, self.classes, arrays, self.temperature, self.threshold)

    def predict(self, photos: Photos) -> list[Prediction]:
        """Classify photos.

        Args:
            photos: A file, a folder, a PIL image or an array [height, width, 3] in RGB order,
                or any number of them.

        Returns:
            An answer for each photo, in order. One that cannot be read gets the status
            `unreadable`, and stops nothing.

        Raises:
            HandfulError: A folder holds no photos.
        """
        return list(self.stream(photos))

    def stream(self, photos: Photos) -> Iterator[Prediction]:
        """Like `predict`, but yields each answer when it is ready, in constant memory."""
        return stream(self._predict_one, expand(photos))

    def embed(self, photos: Photos) -> Floats:
        """The features that the model sees, for search, clustering or a classifier of your own.

        Args:
            photos: As for `predict`.

        Returns:
            A float32 array [photos, features]. Rows have unit length, so a product is a cosine.

        Raises:
            HandfulError: Some photos cannot be read. The message names them all.

        Example:
            >>> features = model.embed("unsorted/")
            >>> similarities = features @ features.T
        """
        embedder = self.support.embedder
        rows = list(stream_readable(embedder.embed_photo, expand(photos)))
        return np.array(rows, np.float32).reshape(-1, embedder.dimensions)

    def save(self, path: str | Path) -> None:
        """Write the one file that `handful.load` and every command read, whole or not at all.

        It replaces any model at `path`, with whatever `update` gave that one.

        Raises:
            HandfulError: `path` holds something other than a model, or cannot be written.
        """
        from handful.model.archive import save

        save(self, path)

    def export(self, path: str | Path) -> None:
        """Write one ONNX file that gives these answers without Handful; see `handful.export`."""
        from handful.model.exporting import export

        export(self, path)

    def answer(self, features: Floats) -> Answers:
        """The answers, as arrays, for many photos whose features [Q, D] are known."""
        similarity = nearest_similarity(features, self.support.originals)
        chances = probabilities(self.head(features[None])[0], self.temperature)
        return Answers(chances, similarity, known=similarity >= self.threshold)

    def classify(self, features: Floats, path: str) -> Prediction:
        """The answer for a photo whose features [D] are known, as from `embed`."""
        chances = probabilities(self.head(features[None, None])[0, 0], self.temperature)
        best = int(chances.argmax())
        similarities = self.support.originals @ features
        nearest = tuple(
            Neighbour(self.photos[row].name, self.photos[row].label, float(similarities[row]))
            for row in np.argsort(-similarities, kind="stable")[:NEIGHBOURS]
        )
        return Prediction(
            path,
            best_guess=self.classes[best],
            confidence=float(chances[best]),
            status="ok" if nearest[0].similarity >= self.threshold else "unknown",
            probabilities=dict(zip(self.classes, chances.tolist(), strict=True)),
            nearest=nearest,
        )

    def _predict_one(self, photo: Photo) -> Prediction:
        try:
            return self.classify(self.support.embedder.embed_photo(photo), name_of(photo))
        except UnreadableImageError as error:
            return Prediction(name_of(photo), status="unreadable", error=str(error))
