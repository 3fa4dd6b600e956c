"""From the features of labelled photos to a calibrated model."""

import numpy as np

from handful.heads import Indices, Scorer
from handful.model.model import Model
from handful.model.support_set import SupportSet
from handful.task import Base, Method, Support, TuningMethod
from handful.trust.assessment import Assessment, Outcome
from handful.trust.calibration import best_temperature, probabilities, rejection_threshold
from handful.trust.copies import first_copies
from handful.trust.cross_validation import FOLDS, FoldScores, cross_validate


def frozen_model(support: SupportSet, method: Method) -> Model:
    """Fit a method that leaves the network as it is. It needs no pixels."""
    head = method.fit(as_task(support)).head
    return assemble(support, method, head, frozen_scores(support, method))


def frozen_scores(support: SupportSet, method: Method, folds: int = FOLDS) -> FoldScores:
    task = as_task(support)
    return cross_validate(
        lambda kept: (method.fit(task.only(kept)).head, support.originals),
        support.labels,
        scenes_of(support),
        folds,
    )


def as_task(support: SupportSet) -> Support:
    targets = np.eye(len(support.classes), dtype=np.float32)[support.labels]
    base = Base(support.base[0].astype(np.float32), support.base[1]) if support.base else None
    return Support(support.features[None].astype(np.float32), targets[None], base)


def scenes_of(support: SupportSet) -> Indices:
    hashes = [photo.perceptual_hash for photo in support.photos]
    return first_copies(support.features.astype(np.float32), hashes, support.labels)


def assemble(support: SupportSet, method: Method, head: Scorer, held_out: FoldScores) -> Model:
    if len(held_out.rows):
        temperature = best_temperature(held_out.scores, held_out.labels)
    else:  # one shot: the smoothing of the labels is all that tempers the confidence
        temperature = best_temperature(head(support.originals[None])[0], support.labels)
    threshold = rejection_threshold(held_out.similarity)
    outcomes = []
    for row, chances, similarity in zip(
        held_out.rows, probabilities(held_out.scores, temperature), held_out.similarity, strict=True
    ):
        photo = support.photos[row]
        outcomes.append(
            Outcome(
                photo.name,
                photo.label,
                photo.digest,
                guess=support.classes[chances.argmax()],
                confidence=float(chances.max()),
                label_probability=float(chances[support.labels[row]]),
                unknown=bool(similarity < threshold),
            )
        )
    return Model(
        method=str(method),
        assessment=Assessment(support.classes, outcomes),
        support=support,
        head=head,
        temperature=temperature,
        threshold=threshold,
        tuned=isinstance(method, TuningMethod),
    )
