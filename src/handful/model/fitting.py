"""Fit a model to a user's photos."""

from collections.abc import Iterable
from pathlib import Path

from handful.data.images import Photo
from handful.data.labelled import LabelledPhotos
from handful.data.splits import apart_from, read_domain
from handful.errors import HandfulError
from handful.methods import parse_method
from handful.model.assembly import frozen_model
from handful.model.backbones import DEFAULT_BACKBONE, embedder_for
from handful.model.embedding import embed_views
from handful.model.inputs import gather, support_photos
from handful.runtime.model import Model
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

    `thorough` also tunes the network, and keeps the tuning only if it does no harm. `base`, a
    folder of well-stocked classes to align with, implies it unless a method is named.
    """
    thorough = thorough or (base is not None and method is None)
    method = method or (THOROUGH_METHOD if thorough else DEFAULT_METHOD)
    method = parse_method(method) if isinstance(method, str) else method
    if method.needs_base and base is None:
        raise HandfulError(f"{method.name} needs base classes; give their folder with --base")
    if (thorough or base) and not method.tunes:
        raise HandfulError(f"{method.name} tunes nothing, so it takes no --thorough or --base")

    examples = photos if isinstance(photos, LabelledPhotos) else gather(photos, labels)
    base_photos = None
    if base is not None:
        base_photos = read_domain(Path(base), "train")
        apart_from(examples, base_photos)
        base_photos = base_photos.without({example.digest for example in examples.examples})
    embedder = embedder_for(backbone)
    if method.tunes:
        from handful.model.tuned import tuned_model  # only tuning needs torch

        return tuned_model(examples, base_photos, method, backbone, embedder, must_help=thorough)
    features = embed_views(examples.examples, embedder, method)
    return frozen_model(support_photos(examples), features, method, Path(backbone).name, embedder)
