"""Score a model on labelled photos, leaving out those that it was fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from handful.data.gathering import gather
from handful.data.images import Photo, name_of
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.embedding.store import features_of
from handful.errors import HandfulError, some
from handful.heads import Floats
from handful.model.model import Model
from handful.trust.assessment import Assessment, Outcome
from handful.trust.copies import Originals, first_copies, perceptual_hash


@dataclass(frozen=True)
class Evaluation:
    """What `handful.evaluate` found, and which photos it left out."""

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
    """Score a model on labelled photos, leaving out those that it was fitted on.

    Args:
        model: The model to score.
        photos: As for `handful.fit`, though one class is enough.
        labels: As for `handful.fit`.

    Raises:
        HandfulError: A photo cannot be read, or none is new and of a class that the model has.

    Example:
        >>> print(handful.evaluate(model, "labelled/").assessment.accuracy)
    """
    given = photos if isinstance(photos, LabelledPhotos) else gather(photos, labels, at_least=1)
    others = sorted(set(given.classes) - set(model.classes))
    if others == given.classes:
        raise HandfulError(f"the model has none of these classes: {some(others)}")

    features = features_of(given.examples, model.support.embedder)[0]
    hashes = list(stream_readable(lambda each: perceptual_hash(each.photo), given.examples))
    first = first_copies(features[None], hashes, given.labels)
    support = Originals(
        model.support.features.astype(np.float32), [each.perceptual_hash for each in model.photos]
    )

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
            scored[row] = Outcome(
                answer.path,
                example.label,
                example.digest,
                answer.best_guess,
                answer.confidence,
                own,
                unknown,
            )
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
