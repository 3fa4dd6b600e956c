"""Fit a model whose network is tuned to the task."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from handful.data.labelled import LabelledPhotos
from handful.encoders.loading import load_encoder
from handful.features import FeatureBank
from handful.heads import softmax
from handful.methods.discriminant import Discriminant
from handful.model.assembly import assemble, frozen_model, support_of
from handful.model.calibration import sharpness
from handful.model.conversion import to_onnx
from handful.model.cross_validation import FOLDS_WHEN_TUNING, HeldOut, cross_validate
from handful.model.embedding import embed_views
from handful.model.inputs import support_photos
from handful.runtime.embedder import Embedder
from handful.runtime.model import Model
from handful.task import Method, SupportImages

log = logging.getLogger(__name__)

BASE_PHOTOS = 3_000
MIN_BASE_PHOTOS_PER_CLASS = 4


def tuned_model(
    examples: LabelledPhotos,
    base: LabelledPhotos | None,
    method: Method,
    backbone: str | Path,
    embedder: Embedder,
    *,
    must_help: bool,
) -> Model:
    """With `must_help`, fall back on the default model unless held-out photos favour tuning."""
    photos, name, encoder = support_photos(examples), Path(backbone).name, load_encoder(backbone)
    if base:  # embedding all of a large base would take far longer than the tuning
        base = base.at_most(max(MIN_BASE_PHOTOS_PER_CLASS, BASE_PHOTOS // len(base.classes)))
    images = SupportImages(
        FeatureBank(examples, encoder),
        np.arange(len(photos))[None],
        FeatureBank(base, encoder) if base else None,
    )
    support = replace(
        support_of(photos, embed_views(examples.examples, embedder, method)), images=images
    )
    held_out = cross_validate(method, support, FOLDS_WHEN_TUNING)

    if must_help:
        default = Discriminant()
        features = embed_views(examples.examples, embedder, default)
        untuned = cross_validate(default, support_of(photos, features), FOLDS_WHEN_TUNING)
        if not _does_no_harm(held_out, untuned):
            return frozen_model(photos, features, default, name, embedder)

    fitted = method.fit(support)
    embedder = Embedder(to_onnx(encoder.with_back(fitted.backs[0])))
    features = embed_views(examples.examples, embedder, method, cache=False)
    head = fitted.head
    if method.head_method:  # fit it again on the very features that it will be given
        head = method.head_method.fit(support_of(photos, features)).head
    related = {
        novel: [base.classes[label] for label in np.unique(base.labels[rows])]
        for novel, rows in zip(examples.classes, fitted.related[0], strict=False)
        if base
    }
    return replace(
        assemble(photos, features, head, held_out, method, name, embedder), related=related
    )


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
