"""An encoder as an embedder, for research: it needs no conversion, and can use a GPU."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from handful.data.images import Pixels, square
from handful.heads import Floats, unit
from handful.nn.encoders.convnets import NETWORKS
from handful.nn.encoders.encoder import Encoder
from handful.storage import fingerprint


class TorchEmbedder:
    batch = 64

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.size = encoder, encoder.size

    def embed(self, pictures: Sequence[Pixels]) -> Floats:
        squares = [square(Image.fromarray(each), self.size) for each in pictures]
        return unit(self.encoder.embed(np.stack(squares)))

    @cached_property
    def fingerprint(self) -> str:
        if self.encoder.name not in NETWORKS.own_code:
            return self.encoder.fingerprint()
        # A researcher's network may have been edited since its features were cached.
        noise = np.random.default_rng(0).integers(256, size=(1, self.size, self.size, 3))
        return fingerprint(self.encoder.fingerprint(), self.encoder.embed(noise).tobytes())
