"""From the features of labelled photos to a calibrated model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handful.heads import Head, softmax
from handful.model.calibration import rejection_threshold, sharpness
from handful.model.cross_validation import HeldOut, cross_validate
from handful.model.embedding import Stored
from handful.runtime.embedder import Embedder
from handful.runtime.model import Judgement, Model, SupportPhoto
from handful.task import Method, Support


def support_of(photos: Sequence[SupportPhoto], features: Stored) -> Support:
    index = {name: label for label, name in enumerate(_classes(photos))}
    targets = np.eye(len(index), dtype=np.float32)[[index[photo.label] for photo in photos]]
    return Support(features[None].astype(np.float32), targets[None])


def frozen_model(
    photos: Sequence[SupportPhoto],
    features: Stored,
    method: Method,
    backbone: str,
    embedder: Embedder,
) -> Model:
    """Fit a method that leaves the encoder as it is. It needs no pixels."""
    support = support_of(photos, features)
    head, held_out = method.fit(support).head, cross_validate(method, support)
    return assemble(photos, features, head, held_out, method, backbone, embedder)


def assemble(
    photos: Sequence[SupportPhoto],
    features: Stored,
    head: Head,
    held_out: HeldOut,
    method: Method,
    backbone: str,
    embedder: Embedder,
) -> Model:
    classes = _classes(photos)
    if len(held_out.rows):
        factor = sharpness(held_out.scores, held_out.labels)
    else:  # one shot: the smoothing in `sharpness` is all that tempers the confidence
        support = support_of(photos, features)
        factor = sharpness(head(support.features[:, 0])[0], support.targets[0].argmax(axis=1))
    probabilities = softmax(factor * held_out.scores)
    judgements = {
        row: Judgement(classes[chances.argmax()], float(chances.max()), float(chances[label]))
        for row, label, chances in zip(held_out.rows, held_out.labels, probabilities, strict=True)
    }
    return Model(
        classes=classes,
        method=str(method),
        backbone=backbone,
        threshold=rejection_threshold(held_out.similarity),
        photos=tuple(
            replace(each, held_out=judgements.get(row)) for row, each in enumerate(photos)
        ),
        features=features,
        head=Head(factor * head.weight, factor * head.bias),
        embedder=embedder,
        tuned=method.tunes,
    )


def _classes(photos: Sequence[SupportPhoto]) -> tuple[str, ...]:
    return tuple(sorted({photo.label for photo in photos}))
