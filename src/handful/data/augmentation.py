"""Random views of a picture, each drawn as one warp and one colour matrix."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from PIL import Image

from handful.data.images import Pixels, square

Matrices = npt.NDArray[np.float32]

LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Augmentation:
    min_area: float = 1
    """The smallest share of the picture that a crop keeps."""
    max_area: float = 1
    """Above 1, a view may zoom out."""
    max_aspect: float = 4 / 3
    degrees: float = 0
    flip: bool = False
    jitter: float = 0
    """How far brightness, contrast and saturation may each move from 1."""

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Matrices, Matrices]:
        """Warps [count, 2, 3] from output to input positions in -1..1; colours [count, 3, 4]."""

        def spread(*shape: int) -> npt.NDArray[np.float64]:
            return rng.uniform(-1, 1, (count, *shape))

        area = rng.uniform(self.min_area, self.max_area, (count, 1))
        aspect = self.max_aspect ** (spread(1) * [1, -1])
        extent = np.sqrt(area * aspect).clip(max=self.max_area)
        centre = (1 - extent) * spread(2)
        if self.flip:
            extent[:, 0] *= np.sign(spread())
        angle = np.radians(self.degrees) * spread()
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.stack([cos, -sin, sin, cos], axis=1).reshape(count, 2, 2)
        warps = np.concatenate([turn * extent[:, None], centre[..., None]], axis=2)

        brightness, contrast, saturation = (1 + self.jitter * spread(1, 1) for _ in range(3))
        mix = brightness * contrast * (saturation * np.eye(3) + (1 - saturation) * LUMA)
        lift = np.broadcast_to(brightness * (1 - contrast) * 127.5, (count, 3, 1))
        return warps.astype(np.float32), np.concatenate([mix, lift], axis=2).astype(np.float32)

    def views(self, count: int) -> list["View"]:
        """The photo itself, and then random views of it."""
        return [ORIGINAL, *(View(self, index) for index in range(1, count))]

    def view(self, image: Image.Image, size: int, digest: str, index: int) -> Pixels:
        """View `index` of a photo depends on nothing but the photo."""
        (warp,), (colour,) = self.draw(np.random.default_rng([int(digest, 16), index]), 1)
        margin = size // 2  # mirrored, to fill the corners that a turn uncovers
        padded = np.pad(square(image, size), [(margin, margin)] * 2 + [(0, 0)], mode="symmetric")
        shift = margin + size / 2 * (1 + warp[:, 2] - warp[:, :2].sum(axis=1))
        warped = Image.fromarray(padded).transform(
            (size, size),
            Image.Transform.AFFINE,
            np.column_stack([warp[:, :2], shift]).ravel().tolist(),
            Image.Resampling.BICUBIC,
        )
        return np.asarray(warped.convert("RGB", tuple(colour.ravel().tolist())))


@dataclass(frozen=True)
class View:
    """One repeatable way to look at a photo."""

    augmentation: Augmentation | None = None
    index: int = 0

    def of(self, image: Image.Image, size: int, digest: str) -> Pixels:
        if self.augmentation is None:
            return np.asarray(image)
        return self.augmentation.view(image, size, digest, self.index)


ORIGINAL = View()
