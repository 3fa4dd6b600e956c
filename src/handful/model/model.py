"""A fitted model, and what a user does with one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path

import numpy as np

from handful.data.containers import Photos
from handful.data.folders import expand
from handful.data.images import Photo, name_of
from handful.data.parallel import stream, stream_readable
from handful.errors import HandfulError, UnreadableImageError
from handful.heads import Floats, Head, Scorer, nearest_similarity
from handful.model.evidence import evidence_map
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

    def _repr_html_(self) -> str:
        """For notebooks."""
        about = f"{len(self.classes)} classes, {len(self.photos)} photos, {escape(self.method)}"
        return f"<p><b>Handful model</b>: {about}</p>{self.assessment._repr_html_()}"

    @property
    def photos(self) -> tuple[SupportPhoto, ...]:
        """The name and label of each photo that it was fitted on."""
        return self.support.photos

    @property
    def has_evidence(self) -> bool:
        """Whether `predict` can say where it looked, which takes a transformer's details."""
        return bool(self.support.embedder.details) and isinstance(self.head, Head)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the answers."""
        arrays = [each.tobytes() for each in self.head.arrays().values()]
        network = self.support.embedder.fingerprint
        return fingerprint(network, self.classes, arrays, self.temperature, self.threshold)

    def predict(self, photos: Photos, *, evidence: bool = False) -> list[Prediction]:
        """Classify photos.

        Args:
            photos: A file, a folder, a PIL image or an array [height, width, 3] in RGB order,
                or any number of them.
            evidence: Give each answer its `evidence`, which `handful.heat_map` draws.

        Returns:
            An answer for each photo, in order. One that cannot be read gets the status
            `unreadable`, and stops nothing.

        Raises:
            HandfulError: A folder holds no photos, or the model `has_evidence` for no answer.
        """
        return list(self.stream(photos, evidence=evidence))

    def stream(self, photos: Photos, *, evidence: bool = False) -> Iterator[Prediction]:
        """Like `predict`, but yields each answer when it is ready, in constant memory."""
        if evidence and not self.has_evidence:
            raise HandfulError(
                "this model cannot show its evidence; fit it again with the default method and "
                "backbone, or with --thorough"
            )

        def predict_one(photo: Photo) -> Prediction:
            try:
                return self.look_at(photo, name_of(photo), evidence=evidence)
            except UnreadableImageError as error:
                return Prediction(name_of(photo), status="unreadable", error=str(error))

        return stream(predict_one, expand(photos))

    def embed(self, photos: Photos) -> Floats:
        """How the model sees each photo as a whole, for search, clustering or your own classifier.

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
        found = stream_readable(embedder.embed_photo, expand(photos))
        rows = [features[embedder.summary].copy() for features in found]
        return np.array(rows, np.float32).reshape(-1, embedder.summary.stop)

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
        return self.judge(self.head(features[None])[0], features[:, self.support.embedder.summary])

    def judge(self, scores: Floats, summaries: Floats) -> Answers:
        """The same from the head's scores [Q, N], for a caller that has not kept the details."""
        similarity = nearest_similarity(summaries, self.support.summaries)
        chances = probabilities(scores, self.temperature)
        return Answers(chances, similarity, known=similarity >= self.threshold)

    def classify(self, features: Floats, path: str) -> Prediction:
        """The answer for a photo whose features [D] are known."""
        chances = probabilities(self.head(features[None, None])[0, 0], self.temperature)
        best = int(chances.argmax())
        similarities = self.support.summaries @ features[self.support.embedder.summary]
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

    def look_at(self, photo: Photo, path: str, *, evidence: bool = False) -> Prediction:
        """One photo's answer, with its evidence if that is asked for and the model has any."""
        embedder, head = self.support.embedder, self.head
        if not (evidence and self.has_evidence):
            return self.classify(embedder.embed_photo(photo), path)
        assert isinstance(head, Head)
        features, layers = embedder.look_into(photo)
        answer = self.classify(features, path)
        weights = head.weight[0, :, -embedder.details :]
        lead = weights[self.classes.index(answer.best_guess)] - weights.mean(axis=0)
        # Every unit peaks somewhere, so only what it fires above the usual points to a place.
        unusual = (features - self.support.usual)[-embedder.details :].clip(min=0)
        found = evidence_map(lead * unusual, layers)
        return replace(answer, evidence=found.astype(float).round(3).tolist())
