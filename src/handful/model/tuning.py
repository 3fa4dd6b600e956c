"""Fit a model whose network is tuned to the task."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from handful.data.labelled import LabelledPhotos
from handful.heads import Floats, Mask, Scorer
from handful.methods.details import Details
from handful.model.assembly import as_task, assemble, frozen_model, frozen_scores
from handful.model.backbones import support_of
from handful.model.model import Model
from handful.model.support_set import SupportSet
from handful.nn.activations import Activations, SupportImages
from handful.nn.conversion import converted
from handful.nn.encoders.loading import load_encoder
from handful.task import Fitted, TuningMethod
from handful.trust.calibration import best_temperature, probabilities
from handful.trust.cross_validation import FoldScores, cross_validate

log = logging.getLogger(__name__)

FOLDS = 3  # each costs a tuning and a conversion


def tuned_model(
    support: SupportSet,
    photos: LabelledPhotos,
    base: LabelledPhotos | None,
    method: TuningMethod,
    backbone: str | Path,
    *,
    must_help: bool,
) -> Model:
    """With `must_help`, fall back on the default method unless held-out photos favour tuning."""
    encoder = load_encoder(backbone)
    examples = sorted(photos.examples, key=lambda example: (example.label, example.digest))
    images = SupportImages(
        Activations(examples, encoder),
        np.arange(len(examples))[None],
        Activations(base.examples, encoder) if base else None,
    )
    task = replace(as_task(support), images=images)

    def tune(kept: Mask) -> tuple[Scorer, SupportSet, Fitted]:
        """Every fold is converted too, so that what is calibrated is what ships."""
        fitted = method.fit(task.only(kept))
        embedder = converted(encoder.with_tail(fitted.tails[0]))
        blank = replace(SupportSet.empty(support.backbone, embedder), base=support.base)
        tuned = blank.revised([], examples, method)
        return method.head_for(as_task(tuned).only(kept), fitted), tuned, fitted

    def fold(kept: Mask) -> tuple[Floats, Floats]:
        head, tuned, _ = tune(kept)
        return head(tuned.summaries[None, ~kept])[0], tuned.summaries

    held_out = cross_validate(fold, support.labels, support.scenes, support.folds(FOLDS))
    if must_help:
        default = Details()
        untuned = support_of(photos, base, backbone, default)
        if not _does_no_harm(held_out, frozen_scores(untuned, default, FOLDS)):
            return frozen_model(untuned, default)

    head, tuned, fitted = tune(np.ones(len(examples), bool))
    related = {
        novel: [base.classes[label] for label in np.unique(base.labels[rows])]
        for novel, rows in zip(support.classes, fitted.related[0], strict=False)
        if base
    }
    return replace(assemble(tuned, method, head, held_out), related=related)


def _does_no_harm(tuned: FoldScores, untuned: FoldScores) -> bool:
    if not len(tuned.rows):
        log.info("Did not tune: with one photo per class, none can be held out to check it.")
        return False
    after, before = _expected_accuracy(tuned), _expected_accuracy(untuned)
    log.info(
        "%s: held-out photos gave their own class %.1f%% on average with it, %.1f%% without.",
        "Kept the tuning" if after >= before else "Dropped the tuning",
        *(100 * after, 100 * before),
    )
    return after >= before


def _expected_accuracy(held_out: FoldScores) -> float:
    """The mean calibrated probability of the right class, which is steadier than a count."""
    labels = held_out.labels
    chances = probabilities(held_out.scores, best_temperature(held_out))
    right = chances[np.arange(len(labels)), labels]
    return float(right @ held_out.balanced_weights)
