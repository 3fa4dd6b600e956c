"""What the frozen blocks of a network make of some photos: the input of those that are tuned."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import numpy.typing as npt
from PIL import Image
from torch import Tensor

from handful.data.augmentation import ORIGINAL, View
from handful.data.images import Pixels, read_image, square
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.heads import Floats, Indices, unit
from handful.nn.encoders.encoder import Encoder

Halves = npt.NDArray[np.float16]

MEMORY_BYTES = 768 * 2**20
BATCH = 64


class Activations:
    """They are far larger than features, and a task needs few, so they are kept in memory."""

    def __init__(self, examples: Sequence[Example], encoder: Encoder) -> None:
        self.examples, self.encoder = examples, encoder
        self.seconds_filling = 0.0
        """The time spent on those that are kept, which a benchmark's timings leave out."""
        self._kept: dict[tuple[int, View, int], Halves] = {}
        # One block, paged in as it fills. Arrays of their own would lie between the network's
        # temporaries and fragment the heap, to over ten times their size.
        self._room = np.empty(MEMORY_BYTES // np.float16().nbytes, np.float16)

    def of(self, rows: Indices, depth: int, views: Sequence[View] | View = ORIGINAL) -> Halves:
        """The input of the last `depth` blocks, for one view of each of some photos."""
        depth = min(depth, len(self.encoder.blocks))
        views = [views] * len(rows) if isinstance(views, View) else views
        keys = [(row, view, depth) for row, view in zip(rows.tolist(), views, strict=True)]
        known = {key: self._kept.get(key) for key in keys}
        if missing := [key for key, activation in known.items() if activation is None]:
            start, kept, trunk = time.perf_counter(), len(self._kept), self.encoder.trunk(depth)
            batches = (trunk.embed(batch).astype(np.float16) for batch in self._pixels(missing))
            for key, fresh in zip(missing, (row for each in batches for row in each), strict=True):
                known[key] = fresh
                if fresh.size <= self._room.size:
                    self._kept[key] = self._moved_in(fresh)
            if len(self._kept) > kept:
                self.seconds_filling += time.perf_counter() - start
        return np.array([known[key] for key in keys])

    def features(self, tail: Encoder, rows: Indices, view: View = ORIGINAL) -> Floats:
        """Unit-length features of some photos, with `tail` in place of the last blocks."""
        batches = np.array_split(rows, range(BATCH, len(rows), BATCH))
        inputs = (self.of(each, len(tail.blocks), view) for each in batches)
        return unit(np.concatenate([tail.eval().embed(batch) for batch in inputs]))

    def _moved_in(self, activation: Halves) -> Halves:
        place, self._room = np.split(self._room, [activation.size])
        place[:] = activation.ravel()
        return place.reshape(activation.shape)

    def _pixels(self, keys: Sequence[tuple[int, View, int]]) -> Iterator[Pixels]:
        def decode(key: tuple[int, View, int]) -> Pixels:
            example, size = self.examples[key[0]], self.encoder.size
            picture = key[1].of(read_image(example.photo, size), size, example.digest)
            return square(Image.fromarray(picture), size)

        pictures = stream_readable(decode, keys)
        while batch := list(islice(pictures, BATCH)):
            yield np.stack(batch)


class SupportImages:
    """What it takes to tune the network, none of it computed until it is asked for.

    Photos are addressed by their place in an episode's support, so no query can be reached.
    """

    def __init__(self, novel: Activations, rows: Indices, base: Activations | None = None) -> None:
        self._novel, self._rows, self._base = novel, rows, base

    @property
    def learnt(self) -> dict[str, Tensor]:
        return self._novel.encoder.learnt

    def tail(self, depth: int) -> Encoder:
        return self._novel.encoder.tail(depth)

    def activations(
        self, depth: int, episode: int, places: Indices, views: Sequence[View] | View = ORIGINAL
    ) -> Halves:
        return self._novel.of(self._rows[episode, places], depth, views)

    def base_activations(self, depth: int, rows: Indices) -> Halves:
        assert self._base
        return self._base.of(rows, depth)

    def tuned_features(self, tail: Encoder, episode: int, places: Indices, view: View) -> Floats:
        return self._novel.features(tail, self._rows[episode, places], view)
