"""A photo with its evidence drawn on it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance

from handful.data.images import Photo, read_image
from handful.data.names import composed, portable
from handful.data.parallel import stream
from handful.model.prediction import Prediction
from handful.storage import replacing, require_writable_folder

SUFFIX = ".evidence.jpg"  # no photo of the user's is called so, so none is written over
GLOW, MOST_GLOW, SHADE = "#ff3d00", 0.45, 0.45


def heat_map(photo: Photo, evidence: Sequence[Sequence[float]], size: int = 1024) -> Image.Image:
    """The upright photo, glowing where it spoke for its answer and shaded elsewhere.

    Args:
        photo: A path, a PIL image or an array [height, width, 3].
        evidence: That of its `Prediction`.
        size: The most pixels a side.

    Raises:
        HandfulError: The photo cannot be read.

    Example:
        >>> (answer,) = model.predict("tom.jpg", evidence=True)
        >>> handful.heat_map("tom.jpg", answer.evidence).save("why.png")
    """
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
    photos: Iterable[Photo], answers: Iterable[Prediction], folder: Path
) -> Iterator[Prediction]:
    """Pass the answers on, each once its heat map is in the folder."""
    require_writable_folder(folder)

    def write(job: tuple[Photo, Prediction, Path]) -> Prediction:
        photo, answer, path = job
        if answer.evidence:
            with replacing(path) as scratch:
                heat_map(photo, answer.evidence).save(scratch, "JPEG", quality=88)
        return answer

    uses = Counter[str]()

    def path_for(answer: Prediction) -> Path:
        """With the photo's own suffix before the number, no two photos can get one name."""
        name = portable(Path(answer.path).name)[-60:].lstrip(".")
        uses[key := composed(name).casefold()] += 1
        return folder / f"{name}{f' ({uses[key]})' * (uses[key] > 1)}{SUFFIX}"

    jobs = ((photo, each, path_for(each)) for photo, each in zip(photos, answers, strict=True))
    return stream(write, jobs)
