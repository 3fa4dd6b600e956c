"""Fit a model to a user's photos."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from handful.data.gathering import gather
from handful.data.images import Photo
from handful.data.labelled import LabelledPhotos
from handful.embedding.backbones import DEFAULT_BACKBONE, embedder_for
from handful.embedding.store import embed_views
from handful.errors import HandfulError
from handful.methods import parse_method
from handful.methods.prototypes import Prototypes
from handful.model.assembly import Embedded, frozen_model
from handful.model.inputs import sample_base, support_photos
from handful.model.model import Model
from handful.task import Method

DEFAULT_METHOD, THOROUGH_METHOD = "discriminant", "fine-tune"


def fit(
    photos: Photo | Iterable[Photo] | LabelledPhotos,
    labels: Iterable[object] | None = None,
    *,
    method: str | Method | None = None,
    backbone: str | Path = DEFAULT_BACKBONE,
    thorough: bool = False,
    base: str | Path | None = None,
) -> Model:
    """Learn from a folder of class folders, or from photos and their labels.

    `thorough` also tunes the network, and keeps the tuning only if it does no harm. `base` is a
    folder of other, well-stocked classes from the same domain.
    """
    method = method or (THOROUGH_METHOD if thorough else DEFAULT_METHOD)
    method = parse_method(method) if isinstance(method, str) else method
    if method.needs_base and base is None:
        raise HandfulError(f"{method.name} needs base classes; give their folder with --base")
    if base is not None and not method.uses_base:
        raise HandfulError(f"{method.name} has no use for --base")
    if thorough and not method.tunes:
        raise HandfulError(f"{method.name} tunes nothing, so it takes no --thorough")

    examples = photos if isinstance(photos, LabelledPhotos) else gather(photos, labels)
    base_photos = None if base is None else sample_base(Path(base), examples)
    embedder = embedder_for(backbone)
    features = embed_views(examples.examples, embedder, method)
    embedded = Embedded(support_photos(examples), features, Path(backbone).name, embedder)
    if base_photos:
        base_features = embed_views(base_photos.examples, embedder, Prototypes())[0]
        embedded = replace(embedded, base=(base_features, base_photos.labels))
    if not method.tunes:
        return frozen_model(embedded, method)

    from handful.model.tuned import tuned_model  # only tuning needs torch

    return tuned_model(embedded, examples, base_photos, method, backbone, must_help=thorough)
