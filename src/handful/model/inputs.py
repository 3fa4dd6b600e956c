"""Gather a user's labelled photos, within the limits, before any long work."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from handful.data.folders import class_name
from handful.data.gathering import require_within_limits
from handful.data.labelled import Example, LabelledPhotos
from handful.data.parallel import stream_readable
from handful.data.splits import read_domain, refuse_overlap, sketch
from handful.model.model import SupportPhoto
from handful.trust.copies import perceptual_hash

BASE_SAMPLE = 3_000
MIN_BASE_SAMPLE_PER_CLASS = 4


def sample_base(folder: Path, novel: LabelledPhotos) -> LabelledPhotos:
    """Enough of a base set to learn from. Embedding all of a large one would add little."""
    base = read_domain(folder, "train")
    require_within_limits(base.classes)
    refuse_overlap(novel, sketch(base), "the base classes")
    base = base.without({example.digest for example in novel.examples})
    return base.at_most(max(MIN_BASE_SAMPLE_PER_CLASS, BASE_SAMPLE // len(base.classes)))


def support_photos(photos: LabelledPhotos, taken: Iterable[str] = ()) -> list[SupportPhoto]:
    """What a model keeps of each photo. No two have the same name, nor one that is `taken`."""
    names = [_short_name(example) for example in photos.examples]
    uses = Counter([*names, *taken])
    hashes = stream_readable(lambda example: perceptual_hash(example.photo), photos.examples)
    return [
        SupportPhoto(
            name if uses[name] == 1 else f"{name}#{each.digest[:6]}",
            each.label,
            each.digest,
            likeness,
        )
        for likeness, name, each in zip(hashes, names, photos.examples, strict=True)
    ]


def _short_name(example: Example) -> str:
    """A photo's path from its class folder, or else from its own: not the rest of the user's."""
    if not isinstance(example.photo, str | Path):
        return f"image-{example.digest[:8]}"
    parts = [class_name(part) for part in Path(example.photo).absolute().parts[1:]]
    starts = [index for index, part in enumerate(parts[:-1]) if part == example.label]
    return "/".join(parts[starts[-1] if starts else -2 :])
