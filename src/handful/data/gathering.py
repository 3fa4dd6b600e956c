"""Gather a user's labelled photos, within the limits, before any long work."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from handful.data.folders import as_photos, class_name, read_classes
from handful.data.images import Photo, check_header, read_image
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.errors import HandfulError, UnreadableImageError

MAX_CLASSES = 2_000
MAX_PHOTOS = 20_000


def gather(
    photos: Photo | Iterable[Photo], labels: Iterable[object] | None = None, at_least: int = 2
) -> LabelledPhotos:
    """Read a folder of class folders, or photos with a label each."""
    if labels is None:
        if not isinstance(photos, str | Path):
            raise HandfulError("give a label for each photo, or a folder of class folders")
        classes = read_classes(Path(photos), at_least)
        listed: Sequence[Photo] = [path for members in classes.values() for path in members]
        names = [name for name, members in classes.items() for _ in members]
    else:
        listed, names = list(as_photos(photos)), list(map(label_text, labels))
        if len(listed) != len(names):
            raise HandfulError(f"there are {len(listed)} photos but {len(names)} labels")
    require_within_limits(names, at_least)
    try:
        list(stream_readable(check_header, listed))
    except UnreadableImageError:  # some files may be cut short too, and one message names them all
        list(stream_readable(lambda photo: read_image(photo, 8).close(), listed))
        raise
    examples = LabelledPhotos.from_lists(listed, names).examples
    # An order that depends on content alone makes an updated model equal one fitted afresh.
    return LabelledPhotos(sorted(examples, key=lambda example: example.digest))


def require_within_limits(labels: Sequence[str], at_least: int = 2) -> None:
    classes = len(set(labels))
    if len(labels) > MAX_PHOTOS:
        raise HandfulError(f"{len(labels):,} photos are over the limit of {MAX_PHOTOS:,}")
    if classes > MAX_CLASSES:
        raise HandfulError(f"{classes:,} classes are over the limit of {MAX_CLASSES:,}")
    if classes < at_least:
        raise HandfulError(f"this takes photos of at least {at_least} classes, not {classes}")


def label_text(label: object) -> str:
    text = str(label)
    if not text.strip() or (not isinstance(label, str) and text in ("None", "nan", "<NA>")):
        raise HandfulError(f"a class needs a name, but one label is {label!r}")
    return class_name(text)
