"""Suggest the photos of a pile to label next."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handful.data.folders import every_photo_in
from handful.data.gathering import gather
from handful.data.labelled import Example, LabelledPhotos
from handful.data.pairing import Labels
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.store import features_of
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError, some
from handful.methods.details import Details
from handful.model.assembly import frozen_model
from handful.model.backbones import Backbones, empty_support
from handful.pile.choosing import worth_labelling
from handful.pile.reading import known_digest, read_pile

log = logging.getLogger(__name__)

DEFAULT_COUNT = 12
VIEWED = 2  # photos, to learn how far apart two frames of one scene may be


def suggest(
    pile: str | Path,
    labels: Labels | None = None,
    count: int = DEFAULT_COUNT,
    *,
    backbone: Backbones = DEFAULT_BACKBONE,
) -> list[Path]:
    """The photos of a pile that are most worth labelling next, best first.

    With no labels they are typical photos from across the pile. Later they are doubtful ones, and
    ones unlike every class. None is labelled already, and no two show one scene, so there can be
    fewer than `count`.

    Args:
        pile: A folder or zip of photos, at any depth.
        labels: Those so far: a table's path, a data frame or `{file: label}`.
        count: How many to suggest.
        backbone: As for `handful.fit`.

    Raises:
        HandfulError: The pile holds no readable photo, or a label matches none of its photos.

    Example:
        >>> labels = {path: input(f"What is {path}? ") for path in handful.suggest("pile/")}
        >>> more = handful.suggest("pile/", labels)
    """
    if isinstance(labels, int):
        raise HandfulError(f"the second argument is the labels; write count={labels}")
    if count < 1:
        raise HandfulError(f"count must be at least 1, not {count}")
    if not (paths := list(every_photo_in(Path(pile)))):
        raise HandfulError(f"{pile} holds no photos")
    given = LabelledPhotos([]) if labels is None else gather(pile, labels, at_least=0)
    method, model = Details(), None
    support = empty_support(backbone, method)
    if len(given.classes) > 1:
        model = frozen_model(support.revised([], given.examples, method), method)
    found = read_pile(paths, support.embedder, model)
    if not found.photos:
        raise HandfulError(f"cannot read {some(found.errors.values())}")
    if found.errors:
        log.warning("Passed over, as they cannot be read: %s", some(found.errors))

    labelled = {example.digest for example in given.examples}
    done = [row for row, path in enumerate(found.photos) if known_digest(path) in labelled]
    if model:
        rows = worth_labelling(found.summaries, count, (model, found.scores), done)
    else:
        spread = view_distance(found.photos, support.embedder)
        rows = worth_labelling(found.summaries, count, None, done, spread)
    return [found.photos[row] for row in rows]


def view_distance(photos: Sequence[Path], embedder: OnnxEmbedder) -> float:
    sample = [Example(path, "", known_digest(path)) for path in photos[:VIEWED]]
    features = features_of(sample, embedder, Details().support_views)[..., embedder.summary]
    return 1 - float(np.vecdot(features[1:], features[0]).mean())
