"""Score a model on labelled photos, leaving out those that it was fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from handful.data.gathering import gather
from handful.data.images import Photo, name_of, read_image
from handful.data.labelled import Example, LabelledPhotos
from handful.data.parallel import stream_readable
from handful.errors import HandfulError, some
from handful.heads import Floats
from handful.model.model import Judgement, Model, SupportPhoto
from handful.progress import track
from handful.trust.assessment import Assessment
from handful.trust.copies import Originals, first_copies, perceptual_hash


@dataclass(frozen=True)
class Evaluation:
    assessment: Assessment
    """Of the best guess, whether or not the photo was called unknown."""
    fitted_on: list[str]
    """Left out: the model was fitted on these photos, or on copies of them."""
    copies: list[str]
    """Left out: copies of other photos that were scored."""
    other_classes: list[str]
    """Left out: the model does not have these classes."""
    other_photos: int
    others_called_unknown: int
    features: Floats
    """Of each scored photo."""

    def as_dict(self) -> dict[str, Any]:
        counts = {key: value for key, value in vars(self).items() if isinstance(value, int | list)}
        return self.assessment.as_dict() | counts


def evaluate(
    model: Model,
    photos: Photo | Iterable[Photo] | LabelledPhotos,
    labels: Iterable[object] | None = None,
) -> Evaluation:
    """Score a model on a folder of class folders, or on photos and their labels."""
    given = photos if isinstance(photos, LabelledPhotos) else gather(photos, labels, at_least=1)
    others = sorted(set(given.classes) - set(model.classes))
    if others == given.classes:
        raise HandfulError(f"the model has none of these classes: {some(others)}")

    def read(example: Example) -> tuple[Floats, str]:
        image = read_image(example.photo, model.embedder.size)
        return model.embedder(np.asarray(image)), perceptual_hash(image)

    embedded = track(stream_readable(read, given.examples), "Embedding", len(given))
    vectors, hashes = zip(*embedded, strict=True)
    features = np.stack(vectors)
    first = first_copies(features[None], hashes, given.labels)
    support = Originals(model.features.astype(np.float32), [each.likeness for each in model.photos])

    fitted_on, copies, scored, others_unknown = [], [], {}, []
    for row, example in enumerate(given.examples):
        answer = model.classify(features[row], name_of(example.photo))
        assert answer.best_guess and answer.confidence
        unknown = answer.status == "unknown"
        alike = np.flatnonzero(support.matches(features[row, None], [hashes[row]])[0])
        if any(
            model.photos[each].label == example.label or model.photos[each].digest == example.digest
            for each in alike
        ):
            fitted_on.append(answer.path)
        elif first[row] != row:
            copies.append(answer.path)
        elif example.label in others:
            others_unknown.append(unknown)
        else:
            own = answer.probabilities[example.label]
            judgement = Judgement(answer.best_guess, answer.confidence, own, unknown)
            scored[row] = SupportPhoto(answer.path, example.label, example.digest, "", judgement)
    if not scored:
        raise HandfulError("the model was fitted on all of these photos; give it new ones to score")
    return Evaluation(
        Assessment(model.classes, scored.values()),
        fitted_on=fitted_on,
        copies=copies,
        other_classes=others,
        other_photos=len(others_unknown),
        others_called_unknown=sum(others_unknown),
        features=features[list(scored)],
    )
