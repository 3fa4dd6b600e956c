"""The one reader of labelled photos. It checks the limits before any long work."""

from collections.abc import Sequence

from handful.data.containers import Photos
from handful.data.images import check_header, digest, read_image
from handful.data.labelled import Example, LabelledPhotos
from handful.data.names import require_distinct_names
from handful.data.pairing import Groups, Labels, pair
from handful.data.parallel import stream_readable
from handful.errors import HandfulError, UnreadableImageError

MAX_CLASSES = 2_000
MAX_PHOTOS = 20_000


def gather(
    photos: Photos, labels: Labels | None = None, groups: Groups | None = None, *, at_least: int = 2
) -> LabelledPhotos:
    """Read labelled photos of `at_least` so many classes, in any form that docs/inputs.md lists."""
    entries = pair(photos, labels, groups, at_least)
    if at_least and not entries:
        raise HandfulError("none of these photos has a label")
    names = [entry.label for entry in entries]
    require_distinct_names(names)
    require_within_limits(names, at_least)
    listed = [entry.photo for entry in entries]
    try:
        list(stream_readable(check_header, listed))
    except UnreadableImageError:  # some files may be cut short too, and one message names them all
        list(stream_readable(lambda photo: read_image(photo, 8).close(), listed))
        raise
    examples = [
        Example(photo, label, digest(photo), group, folder)
        for photo, label, group, folder in entries
    ]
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
