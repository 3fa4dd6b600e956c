"""From the features of labelled photos to a calibrated model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from handful.embedding.embedder import Embedder
from handful.embedding.store import Stored
from handful.heads import Head, Indices, softmax
from handful.model.model import Judgement, Model, SupportPhoto
from handful.task import Base, Method, Support
from handful.trust.calibration import rejection_threshold, sharpness
from handful.trust.copies import first_copies
from handful.trust.cross_validation import HeldOut, cross_validate


@dataclass(frozen=True)
class Embedded:
    """Labelled photos as one network sees them: all that a model is made from."""

    photos: Sequence[SupportPhoto]
    features: Stored
    backbone: str
    embedder: Embedder
    base: tuple[Stored, Indices] | None = None

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({photo.label for photo in self.photos}))

    @cached_property
    def support(self) -> Support:
        index = {name: label for label, name in enumerate(self.classes)}
        targets = np.eye(len(index), dtype=np.float32)[[index[each.label] for each in self.photos]]
        base = Base(self.base[0].astype(np.float32), self.base[1]) if self.base else None
        return Support(self.features[None].astype(np.float32), targets[None], base)

    @cached_property
    def first_copies(self) -> Indices:
        hashes = [photo.likeness for photo in self.photos]
        return first_copies(
            self.support.features[0], hashes, self.support.targets[0].argmax(axis=1)
        )


def frozen_model(embedded: Embedded, method: Method) -> Model:
    """Fit a method that leaves the encoder as it is. It needs no pixels."""
    held_out = cross_validate(method, embedded.support, embedded.first_copies)
    return assemble(embedded, method, method.fit(embedded.support).head, held_out)


def assemble(embedded: Embedded, method: Method, head: Head, held_out: HeldOut) -> Model:
    classes, support = embedded.classes, embedded.support
    if len(held_out.rows):
        factor = sharpness(held_out.scores, held_out.labels)
    else:  # one shot: the smoothing in `sharpness` is all that tempers the confidence
        factor = sharpness(head(support.features[:, 0])[0], support.targets[0].argmax(axis=1))
    threshold = rejection_threshold(held_out.similarity)
    judgements = {
        row: Judgement(
            guess=classes[chances.argmax()],
            confidence=float(chances.max()),
            label_probability=float(chances[held_out.labels[index]]),
            unknown=bool(held_out.similarity[index] < threshold),
        )
        for index, (row, chances) in enumerate(
            zip(held_out.rows, softmax(factor * held_out.scores), strict=True)
        )
    }
    photos = (
        replace(each, held_out=judgements.get(row)) for row, each in enumerate(embedded.photos)
    )
    return Model(
        classes=classes,
        method=str(method),
        backbone=embedded.backbone,
        threshold=threshold,
        photos=tuple(photos),
        features=embedded.features,
        head=Head(factor * head.weight, factor * head.bias),
        embedder=embedded.embedder,
        base=embedded.base,
        tuned=method.tunes,
    )
