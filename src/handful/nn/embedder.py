"""An encoder as an embedder, for research: it needs no conversion, and can use a GPU."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from handful.data.images import Pixels, square
from handful.heads import Floats, unit
from handful.nn.encoders.encoder import Encoder


class TorchEmbedder:
    batch = 64

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.size = encoder, encoder.size

    def embed(self, pictures: Sequence[Pixels]) -> Floats:
        squares = [square(Image.fromarray(each), self.size) for each in pictures]
        return unit(self.encoder.embed(np.stack(squares)))

    @cached_property
    def fingerprint(self) -> str:
        return self.encoder.fingerprint()
