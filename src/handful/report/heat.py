"""A photo with its evidence drawn on it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from handful.data.formats import HEAT_MAP_SUFFIX
from handful.data.images import Photo, read_image
from handful.data.names import composed, portable
from handful.data.parallel import stream
from handful.errors import HandfulError
from handful.model.prediction import Prediction
from handful.storage import replacing, require_writable_folder

GLOW, MOST_GLOW, SHADE = "#ff3d00", 0.45, 0.45


def heat_map(photo: Photo, evidence: Sequence[Sequence[float]], size: int = 1024) -> Image.Image:
    """The upright photo, glowing where it spoke for its answer and shaded elsewhere.

    Args:
        photo: A path, a PIL image or an array [height, width, 3].
        evidence: That of its `Prediction`.
        size: The most pixels a side.

    Raises:
        HandfulError: The photo cannot be read, or there is no evidence.

    Example:
        >>> (answer,) = model.predict("tom.jpg", evidence=True)
        >>> handful.heat_map("tom.jpg", answer.evidence).save("why.png")
    """
    if np.ndim(evidence) != 2:
        raise HandfulError("give the `evidence` of an answer from `predict(..., evidence=True)`")
    picture = Image.fromarray(np.asarray(read_image(photo, size)))  # without its metadata
    picture.thumbnail((size, size))

    def mask(strengths: np.ndarray) -> Image.Image:
        grid = Image.fromarray((255 * strengths).astype(np.uint8))
        return grid.resize(picture.size, Image.Resampling.BICUBIC)

    strengths = np.array(evidence)
    shaded = ImageEnhance.Brightness(picture).enhance(SHADE)
    lit = Image.composite(picture, shaded, mask(np.sqrt(strengths)))
    return Image.composite(Image.new("RGB", lit.size, GLOW), lit, mask(MOST_GLOW * strengths))


def with_heat_maps(
    photos: Sequence[Photo], answers: Iterable[Prediction], folder: Path
) -> Iterator[Prediction]:
    """Pass on the answers for some files, each once its heat map is in the folder."""
    require_writable_folder(folder)

    def write(job: tuple[Photo, Prediction, Path]) -> Prediction:
        photo, answer, path = job
        if answer.evidence:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                heat_map(photo, answer.evidence).save(scratch, "JPEG", quality=88)
        return answer

    paths = (folder / each for each in _mirrored([Path(str(photo)) for photo in photos]))
    return stream(write, zip(photos, answers, paths, strict=True))


def _mirrored(photos: Sequence[Path]) -> Iterator[Path]:
    """A distinct path for each one's heat map, in folders like those that tell the photos apart."""
    places = [Path(os.path.abspath(each)).parts for each in photos]  # noqa: PTH100 (keeps links)
    shared = len(os.path.commonprefix([each[:-1] for each in places]))  # noqa: RUF071 (by parts)
    uses = Counter[str]()
    for parts in places:
        name = "/".join(portable(part)[-60:].lstrip(".") or "_" for part in parts[shared:])
        uses[key := composed(name).casefold()] += 1
        # With the photo's own suffix before the number, no two photos can get one name.
        yield Path(f"{name}{f' ({uses[key]})' * (uses[key] > 1)}{HEAT_MAP_SUFFIX}")
