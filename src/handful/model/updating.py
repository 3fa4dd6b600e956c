"""Correct a model without its original photos."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from handful.data.containers import Photos
from handful.data.gathering import gather, require_within_limits
from handful.data.images import digest, name_of
from handful.data.labelled import LabelledPhotos
from handful.data.names import class_name, label_text, require_distinct_names
from handful.data.pairing import Groups, Labels
from handful.errors import HandfulError, some
from handful.methods import parse_method
from handful.model.assembly import frozen_model
from handful.model.model import Model
from handful.model.support_set import SupportPhoto

Additions: TypeAlias = Photos | Mapping[str, Photos] | LabelledPhotos


def update(
    model: Model,
    *,
    add: Additions | None = None,
    labels: Labels | None = None,
    groups: Groups | None = None,
    relabel: Mapping[str, str] | None = None,
    remove: Iterable[str] = (),
    remove_classes: Iterable[str] = (),
) -> Model:
    """Return the model that fitting afresh on the changed photos would give.

    The original photos are not needed, and `model` stays as it is. A photo to relabel or remove
    is given by its name in the model, by its file name if that is unique, or by its path.

    Args:
        add: The photos for each class, new or known, as `{class: photos}`; or labelled photos as
            `handful.fit` takes them.
        labels: Those of `add`, as for `handful.fit`.
        groups: The same.
        relabel: The right class of each of some photos.
        remove: Photos to forget.
        remove_classes: Classes to forget, with their photos.

    Raises:
        HandfulError: A photo or class is not in the model, a new photo cannot be read, under
            two classes would be left, or the model's network was tuned.

    Example:
        >>> model = handful.update(model, add={"cat": ["tom.jpg"]}, remove=["blurry.jpg"])
    """
    if model.tuned:
        raise HandfulError(
            "this model's network was tuned on its photos, so a change needs the originals: "
            "correct their folder and run `handful fit` again"
        )
    photos = {photo.digest: photo for photo in model.photos}

    for reference, label in (relabel or {}).items():
        photo = _find(model.photos, reference)
        photos[photo.digest] = replace(photo, label=label_text(label), updated=True)
    for reference in _listed(remove):
        photos.pop(_find(model.photos, reference).digest, None)
    for name in map(label_text, _listed(remove_classes)):
        if name not in model.classes:
            raise HandfulError(f"the model has no class '{name}' (classes: {some(model.classes)})")
        photos = {key: photo for key, photo in photos.items() if photo.label != name}

    if add is None and (labels is not None or groups is not None):
        raise HandfulError("labels and groups are those of the photos to add; give those too")
    if add is None or (isinstance(add, Mapping) and not add):
        add = LabelledPhotos([])
    given = add if isinstance(add, LabelledPhotos) else gather(add, labels, groups, at_least=1)
    new = _unseen(given, photos)
    names = [each.label for each in photos.values()] + [each.label for each in new.examples]
    require_within_limits(names)
    if set(names) - set(model.classes):
        require_distinct_names(names)
    method = parse_method(model.method)
    support = model.support.revised(photos.values(), new.examples, method)
    marked = (
        replace(each, updated=each.updated or each.digest not in photos) for each in support.photos
    )
    return frozen_model(replace(support, photos=tuple(marked)), method)


def _unseen(given: LabelledPhotos, present: Mapping[str, SupportPhoto]) -> LabelledPhotos:
    for new in given.examples:
        if (old := present.get(new.digest)) and old.label != new.label:
            raise HandfulError(
                f"the same photo is in two classes: {old.name} ({old.label}) and "
                f"{name_of(new.photo)} ({new.label}); to move it, relabel it"
            )
    return given.without(present)


def _find(photos: Sequence[SupportPhoto], reference: str | Path) -> SupportPhoto:
    wanted = class_name(Path(reference).as_posix())
    if Path(reference).is_file():  # then its content decides: names repeat, as cameras reuse them
        content = digest(reference)
        found = [photo for photo in photos if photo.digest == content]
    else:
        found = [photo for photo in photos if f"/{wanted}".endswith(f"/{photo.name}")]
        found = found or [photo for photo in photos if f"/{wanted}#" in f"/{photo.name}#"]
    if not found:
        raise HandfulError(f"the model has no photo '{reference}'")
    if len(found) > 1:
        names = some(photo.name for photo in found)
        raise HandfulError(f"'{reference}' could be any of {names}; give one of those")
    return found[0]


def _listed(names: Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str | Path) else names
