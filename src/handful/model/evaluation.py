"""Score a model on labelled photos, leaving out those that it was fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from handful.data.images import Photo, name_of
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.errors import HandfulError, some
from handful.heads import Floats, unit
from handful.model.assessment import Assessment
from handful.model.copies import copy_radius
from handful.model.inputs import gather
from handful.progress import track
from handful.runtime.model import Judgement, Model, SupportPhoto


@dataclass(frozen=True)
class Evaluation:
    assessment: Assessment
    """Of the best guess, whether or not the photo was called unknown."""
    called_unknown: int
    """How many of the scored photos were."""
    fitted_on: list[str]
    """Left out: the model was fitted on these photos, or on copies of them."""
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
    digests = {photo.digest for photo in model.photos}
    anchors, radius = unit(model.anchors), copy_radius(model.features.astype(np.float32))

    embedded = stream_readable(lambda each: model.embedder.embed(each.photo), given.examples)
    fitted_on, scored, features, unknown, others_unknown = [], [], [], [], []
    for vector, example in zip(
        track(embedded, "Embedding", len(given)), given.examples, strict=True
    ):
        answer = model.classify(vector, name_of(example.photo))
        assert answer.best_guess and answer.confidence
        if example.digest in digests or (1 - anchors @ vector < radius).any():
            fitted_on.append(answer.path)
        elif example.label not in answer.probabilities:
            others_unknown.append(answer.status == "unknown")
        else:
            own = answer.probabilities[example.label]
            judgement = Judgement(answer.best_guess, answer.confidence, own)
            scored.append(SupportPhoto(answer.path, example.label, example.digest, judgement))
            features.append(vector)
            unknown.append(answer.status == "unknown")
    if not scored:
        raise HandfulError("the model was fitted on all of these photos; give it new ones to score")
    return Evaluation(
        Assessment(model.classes, scored),
        called_unknown=sum(unknown),
        fitted_on=fitted_on,
        other_classes=others,
        other_photos=len(others_unknown),
        others_called_unknown=sum(others_unknown),
        features=np.stack(features),
    )
