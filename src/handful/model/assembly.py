"""From the features of labelled photos to a calibrated model."""

import numpy as np

from handful.embedding.weights import UNRELATED
from handful.heads import Scorer
from handful.model.model import Model
from handful.model.support_set import SupportSet
from handful.task import Base, Method, Support, TuningMethod
from handful.trust import calibration
from handful.trust.assessment import Assessment, Outcome
from handful.trust.cross_validation import FOLDS, FoldScores, cross_validate
from handful.trust.rejection import rejection_threshold
from handful.trust.scenes import scene_weights


def frozen_model(support: SupportSet, method: Method) -> Model:
    """Fit a method that leaves the network as it is. It needs no pixels."""
    head = method.fit(as_task(support)).head
    return assemble(support, method, head, frozen_scores(support, method))


def frozen_scores(support: SupportSet, method: Method, folds: int = FOLDS) -> FoldScores:
    task = as_task(support)
    return cross_validate(
        lambda kept: (method.fit(task.only(kept)).head, support.originals),
        support.labels,
        support.scenes,
        support.folds(folds),
    )


def as_task(support: SupportSet) -> Support:
    targets = np.eye(len(support.classes), dtype=np.float32)[support.labels]
    base = Base(support.base[0].astype(np.float32), support.base[1]) if support.base else None
    weights = scene_weights(support.scenes)
    return Support(
        support.features[None].astype(np.float32), targets[None], base, None, weights[None]
    )


def assemble(support: SupportSet, method: Method, head: Scorer, held_out: FoldScores) -> Model:
    threshold = rejection_threshold(
        held_out, support.likeness.yardstick, UNRELATED.get(support.backbone, 2)
    )
    if len(held_out.rows):
        of_folds = calibration.best_temperature(held_out)
        temperature = calibration.final_temperature(of_folds, held_out)
        outcomes = _outcomes(support, held_out, of_folds, threshold)
    else:
        temperature, outcomes = calibration.usual_temperature(head(support.originals[None])[0]), []
    return Model(
        method=str(method),
        assessment=Assessment(support.classes, outcomes, held_out.taught_share),
        support=support,
        head=head,
        temperature=temperature,
        threshold=threshold,
        tuned=isinstance(method, TuningMethod),
    )


def _outcomes(
    support: SupportSet, held_out: FoldScores, temperature: float, threshold: float
) -> list[Outcome]:
    table = calibration.probabilities(held_out.scores, temperature)
    return [
        Outcome(
            support.photos[row].name,
            support.photos[row].label,
            support.photos[row].digest,
            guess=support.classes[chances.argmax()],
            confidence=float(chances.max()),
            label_probability=float(chances[support.labels[row]]),
            unknown=bool(similarity < threshold),
            weight=float(weight),
        )
        for row, chances, similarity, weight in zip(
            held_out.rows, table, held_out.similarity, held_out.weights, strict=True
        )
    ]
