"""From the features of labelled photos to a calibrated model."""

from dataclasses import replace

import numpy as np

from handful.embedding.weights import UNRELATED
from handful.heads import Floats, Mask, Scorer
from handful.methods import parse_method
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

    def learn(kept: Mask) -> tuple[Floats, Floats]:
        return method.fit(task.only(kept)).head(task.features[:, 0, ~kept])[0], support.summaries

    return cross_validate(learn, support.labels, support.scenes, support.folds(folds))


def held_out_models(model: Model) -> dict[str, Model]:
    """For the digest of each held-out mistake, a model with the head that made it."""
    support, method = model.support, parse_method(model.method)
    task, folds = as_task(support), support.folds(FOLDS)
    wrong = {each.digest for each in model.assessment.mistakes}
    fold_of = {p.digest: f for p, f in zip(support.photos, folds, strict=True) if p.digest in wrong}
    heads = {fold: method.fit(task.only(folds != fold)).head for fold in set(fold_of.values())}
    return {digest: replace(model, head=heads[fold]) for digest, fold in fold_of.items()}


def as_task(support: SupportSet) -> Support:
    views = support.with_views().astype(np.float32)
    all_viewed = len(support.viewed) == len(support.photos)
    return Support(
        views[None] if all_viewed else support.features[None, None].astype(np.float32),
        np.eye(len(support.classes), dtype=np.float32)[None, support.labels],
        Base(support.base[0].astype(np.float32), support.base[1]) if support.base else None,
        weights=scene_weights(support.scenes)[None],
        viewed=None if all_viewed else (support.viewed, views),
        details=support.embedder.details,
        names=_names(support) if support.names else None,
    )


def _names(support: SupportSet) -> Floats:
    names = np.stack([support.names[each] for each in support.classes], dtype=np.float32)
    before = support.embedder.summary.stop - names.shape[1]
    return np.pad(names, [(0, 0), (before, support.embedder.details)])


def assemble(support: SupportSet, method: Method, head: Scorer, held_out: FoldScores) -> Model:
    threshold = rejection_threshold(
        held_out, support.likeness.yardstick, UNRELATED.get(support.backbone, 2)
    )
    if len(held_out.rows):
        of_folds = calibration.best_temperature(held_out)
        temperature = calibration.final_temperature(of_folds, held_out)
        outcomes = _outcomes(support, held_out, of_folds, threshold)
    else:
        own_scores = head(support.features[None].astype(np.float32))[0]
        temperature, outcomes = calibration.usual_temperature(own_scores), []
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
