"""What an encoder makes of a set of photos, each part computed once."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import numpy.typing as npt

from handful.data.arrays import cached_rows
from handful.data.augmentation import PLAIN, Augmentation
from handful.data.images import Pixels, read_image
from handful.data.labelled import LabelledPhotos
from handful.data.parallel import stream_readable
from handful.heads import Floats, Indices, unit
from handful.progress import track
from handful.storage import cache_path

if TYPE_CHECKING:
    from handful.nn.encoders.encoder import Encoder

Activations = npt.NDArray[np.float16]

ACTIVATION_BYTES = 768 * 2**20
BATCH = 64


class FeatureBank:
    """Features are kept on disk, keyed on the weights, the photos' content and the view.

    Activations are larger, and a task needs few of them, so they are kept in memory.
    """

    seconds_filling: ClassVar[float] = 0
    """The time that this process has spent filling either cache, which timings leave out."""

    def __init__(self, photos: LabelledPhotos, encoder: "Encoder") -> None:
        self.photos = photos
        self.encoder = encoder
        self._features: dict[object, Floats] = {}
        self._activations: dict[object, Activations] = {}
        self._activation_room = ACTIVATION_BYTES

    def features(self, view: int = 0, augmentation: Augmentation = PLAIN) -> Floats:
        """Unit-length features [M, D] of one view of every photo."""

        def compute() -> Iterator[Floats]:
            wanted = ((row, view) for row in track(range(len(self.photos)), "Embedding"))
            for batch in self._pixels(wanted, augmentation):
                yield from unit(self.encoder.embed(batch))

        key = view and (view, augmentation)
        if key not in self._features:
            with self._filling():
                path = cache_path("features", *self.fingerprints, key)
                self._features[key] = cached_rows(path, len(self.photos), compute())
        return self._features[key]

    def activations(
        self,
        rows: Indices,
        depth: int,
        views: Indices | int = 0,
        augmentation: Augmentation = PLAIN,
    ) -> Activations:
        """The input of the last `depth` blocks, for some views of some photos."""
        depth = min(depth, len(self.encoder.blocks))
        pairs = list(zip(rows.tolist(), np.broadcast_to(views, rows.shape).tolist(), strict=True))

        def key(row: int, view: int) -> object:
            return row, depth, view and (view, augmentation)

        known = {pair: self._activations.get(key(*pair)) for pair in pairs}
        if missing := [pair for pair, activation in known.items() if activation is None]:
            with self._filling(self._activation_room > 0):
                front, batches = self.encoder.front(depth), self._pixels(missing, augmentation)
                fresh = (row for batch in batches for row in front.embed(batch).astype(np.float16))
                for pair, activation in zip(missing, fresh, strict=True):
                    known[pair] = activation
                    if self._activation_room > 0:
                        self._activations[key(*pair)] = activation
                        self._activation_room -= activation.nbytes
        return np.array([known[pair] for pair in pairs])

    def tuned_features(
        self, back: "Encoder", rows: Indices, view: int = 0, augmentation: Augmentation = PLAIN
    ) -> Floats:
        """Unit-length features of some photos, with `back` in place of the last blocks."""
        batches = np.array_split(rows, range(BATCH, len(rows), BATCH))
        inputs = (self.activations(each, len(back.blocks), view, augmentation) for each in batches)
        return unit(np.concatenate([back.eval().embed(batch) for batch in inputs]))

    def _pixels(
        self, pairs: Iterable[tuple[int, int]], augmentation: Augmentation
    ) -> Iterator[Pixels]:
        def decode(pair: tuple[int, int]) -> Pixels:
            example, size = self.photos.examples[pair[0]], self.encoder.size
            return augmentation.view(read_image(example.photo, size), size, example.digest, pair[1])

        pictures = stream_readable(decode, pairs)
        while batch := list(islice(pictures, BATCH)):
            yield np.stack(batch)

    @cached_property
    def fingerprints(self) -> tuple[str, str]:
        return self.encoder.fingerprint(), self.photos.fingerprint

    @contextmanager
    def _filling(self, counts: bool = True) -> Iterator[None]:
        start = time.perf_counter()
        yield
        FeatureBank.seconds_filling += counts * (time.perf_counter() - start)
