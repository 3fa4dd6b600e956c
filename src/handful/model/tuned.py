"""Fit a model whose network is tuned to the task."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from handful.data.labelled import LabelledPhotos
from handful.embedding.embedder import Embedder
from handful.embedding.store import embed_views
from handful.features import FeatureBank
from handful.heads import softmax
from handful.methods.discriminant import Discriminant
from handful.model.assembly import Embedded, assemble, frozen_model
from handful.model.model import Model
from handful.nn.conversion import to_onnx
from handful.nn.encoders.loading import load_encoder
from handful.task import Method, SupportImages
from handful.trust.calibration import sharpness
from handful.trust.cross_validation import FOLDS_WHEN_TUNING, HeldOut, cross_validate

log = logging.getLogger(__name__)


def tuned_model(
    embedded: Embedded,
    examples: LabelledPhotos,
    base: LabelledPhotos | None,
    method: Method,
    backbone: str | Path,
    *,
    must_help: bool,
) -> Model:
    """With `must_help`, fall back on the default method unless held-out photos favour tuning."""
    encoder = load_encoder(backbone)
    base_bank = FeatureBank(base, encoder) if base else None
    images = SupportImages(
        FeatureBank(examples, encoder), np.arange(len(examples))[None], base_bank
    )
    support = replace(embedded.support, images=images)
    held_out = cross_validate(method, support, embedded.first_copies, FOLDS_WHEN_TUNING)

    if must_help:
        default = Discriminant()
        untuned = replace(
            embedded, features=embed_views(examples.examples, embedded.embedder, default)
        )
        if not _does_no_harm(
            held_out,
            cross_validate(default, untuned.support, embedded.first_copies, FOLDS_WHEN_TUNING),
        ):
            return frozen_model(untuned, default)

    fitted = method.fit(support)
    embedder = Embedder(to_onnx(encoder.with_back(fitted.backs[0])))
    features = embed_views(examples.examples, embedder, method, cache=False)
    tuned = replace(embedded, features=features, embedder=embedder)
    # A head that can be is fitted again, on the very features that it will be given.
    head = method.head_method.fit(tuned.support).head if method.head_method else fitted.head
    related = {
        novel: [base.classes[label] for label in np.unique(base.labels[rows])]
        for novel, rows in zip(examples.classes, fitted.related[0], strict=False)
        if base
    }
    return replace(assemble(tuned, method, head, held_out), related=related)


def _does_no_harm(tuned: HeldOut, untuned: HeldOut) -> bool:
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


def _expected_accuracy(held_out: HeldOut) -> float:
    """The mean calibrated probability of the right class, which is steadier than a count."""
    labels = held_out.labels
    probabilities = softmax(sharpness(held_out.scores, labels) * held_out.scores)
    right = probabilities[np.arange(len(labels)), labels]
    return float(np.average(right, weights=1 / np.bincount(labels)[labels]))
