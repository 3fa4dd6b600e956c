"""Fit a model to a user's photos."""

from pathlib import Path

from handful.data.containers import Photos
from handful.data.gathering import gather, require_within_limits
from handful.data.labelled import LabelledPhotos
from handful.data.pairing import Groups, Labels
from handful.data.splits import read_domain, refuse_overlap, sketch
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError
from handful.methods import parse_method
from handful.methods.details import Details
from handful.model.assembly import frozen_model
from handful.model.backbones import Backbones, listed, support_of, with_second_network
from handful.model.model import Model
from handful.task import Method, TuningMethod

BASE_SAMPLE = 3_000  # embedding all of a large base would add little
MIN_BASE_SAMPLE_PER_CLASS = 4


def fit(
    photos: Photos | LabelledPhotos,
    labels: Labels | None = None,
    *,
    groups: Groups | None = None,
    method: str | Method | None = None,
    backbone: Backbones = DEFAULT_BACKBONE,
    thorough: bool = False,
    base: str | Path | None = None,
) -> Model:
    """Learn classes from a few photos of each.

    Args:
        photos: A folder or zip; paths, PIL images or arrays [height, width, 3]; `{file: label}`;
            a data frame; or a Hugging Face image data set.
        labels: Unless class folders or `photos` give them: one for each photo, a table's path,
            a data frame, `{file: label}`, or a column's name.
        groups: In the same forms, what photos have in common, such as a part or a patient. A
            group is never split between folds, and counts once in each class.
        method: A method other than the default, with any settings as in `tat:steps=40`.
        backbone: A timm model's name, a run from `handful pretrain`, or a folder of the default's
            weights. With several, their features are joined.
        thorough: Add a second network, SigLIP 2, and what it makes of the class names. With a
            `method` that tunes the network, keep the tuning only if it does no harm instead.
        base: A folder of other, well-stocked classes from the same domain, to learn from too.

    Returns:
        The model, whose `assessment` says how far to trust it.

    Raises:
        HandfulError: A photo cannot be read, there are under two classes, or an option needs the
            torch extra. The message names the cause.

    Example:
        >>> model = handful.fit("photos/")
        >>> model = handful.fit(["tom.jpg", "rex.jpg"], ["cat", "dog"])
    """
    method, backbones = _checked(method, base), listed(backbone)
    if not isinstance(method, TuningMethod):
        backbones = with_second_network(backbones) if thorough else backbones
    elif len(backbones) > 1:
        raise HandfulError(f"{method.name} tunes one backbone, not {len(backbones)}")
    given = photos if isinstance(photos, LabelledPhotos) else gather(photos, labels, groups)
    base_photos = None if base is None else _sample_base(Path(base), given)

    support = support_of(given, base_photos, backbones, method)
    if not isinstance(method, TuningMethod):
        return frozen_model(support, method)

    from handful.model.tuning import tuned_model  # only tuning needs torch

    return tuned_model(support, given, base_photos, method, backbones[0], must_help=thorough)


def _checked(method: str | Method | None, base: object) -> Method:
    method = method or Details()
    method = parse_method(method) if isinstance(method, str) else method
    if method.transductive or not method.deployable:
        raise HandfulError(f"{method.name} makes no model; compare it with `handful benchmark`")
    if method.base == "required" and base is None:
        raise HandfulError(f"{method.name} needs base classes; give their folder with --base")
    if method.base == "none" and base is not None:
        raise HandfulError(f"{method.name} has no use for --base")
    return method


def _sample_base(folder: Path, novel: LabelledPhotos) -> LabelledPhotos:
    base = read_domain(folder, "train")
    require_within_limits(base.classes)
    refuse_overlap(novel, sketch(base), "the base classes")
    base = base.without({example.digest for example in novel.examples})
    return base.at_most(max(MIN_BASE_SAMPLE_PER_CLASS, BASE_SAMPLE // len(base.classes)))
