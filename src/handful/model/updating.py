"""Correct a model without its original photos."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from handful.data.folders import class_name, expand
from handful.data.gathering import gather, label_text, require_within_limits
from handful.data.images import Photo, digest, name_of
from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError, some
from handful.methods import parse_method
from handful.model.assembly import frozen_model
from handful.model.model import Model
from handful.model.support_set import SupportPhoto


def update(
    model: Model,
    *,
    add: str | Path | Mapping[str, Photo | Iterable[Photo]] | None = None,
    relabel: Mapping[str, str] | None = None,
    remove: Iterable[str] = (),
    remove_classes: Iterable[str] = (),
) -> Model:
    """Return the model that fitting afresh on the changed photos would give.

    The original photos are not needed, and `model` stays as it is. A photo to relabel or remove
    is given by its name in the model, by its file name if that is unique, or by its path.

    Args:
        add: A folder of class folders, or the photos for each class, new or known.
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
        photos[photo.digest] = replace(photo, label=label_text(label))
    for reference in _listed(remove):
        photos.pop(_find(model.photos, reference).digest, None)
    for name in map(label_text, _listed(remove_classes)):
        if name not in model.classes:
            raise HandfulError(f"the model has no class '{name}' (classes: {some(model.classes)})")
        photos = {key: photo for key, photo in photos.items() if photo.label != name}

    new = _new_photos(add, photos) if add else LabelledPhotos([])
    require_within_limits([each.label for each in (*photos.values(), *new.examples)])
    method = parse_method(model.method)
    support = model.support.revised(photos.values(), new.examples, method.support_views)
    return frozen_model(support, method)


def _new_photos(
    add: str | Path | Mapping[str, Photo | Iterable[Photo]], present: Mapping[str, SupportPhoto]
) -> LabelledPhotos:
    if isinstance(add, Mapping):
        pairs = [(photo, label) for label, photos in add.items() for photo in expand(photos)]
        given = gather([photo for photo, _ in pairs], [label for _, label in pairs], at_least=1)
    else:
        given = gather(add, at_least=1)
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
