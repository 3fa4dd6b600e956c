"""The one path from photos to their features. Each view of a photo is embedded once."""

from collections.abc import Sequence
from itertools import chain, product

import numpy as np
from PIL.Image import Image

from handful import cache
from handful.data.augmentation import ORIGINAL, View
from handful.data.images import read_image
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.embedding.embedder import Embedder
from handful.heads import Floats
from handful.progress import track

READING = 2  # raise it whenever the same file would be read as other pixels


def features_of(
    examples: Sequence[Example], embedder: Embedder, views: Sequence[View] = (ORIGINAL,)
) -> Floats:
    """Features [V, S, D], computed on every core."""
    starts = range(0, len(examples), embedder.batch)
    batches = (examples[start : start + embedder.batch] for start in starts)
    embedded = stream_readable(lambda batch: batch_features(batch, embedder, views), batches)
    return np.stack(list(track(chain.from_iterable(embedded), "Embedding", len(examples))), axis=1)


def batch_features(batch: Sequence[Example], embedder: Embedder, views: Sequence[View]) -> Floats:
    """Features [B, V, D]. A photo is read only if the cache lacks one of its views."""
    pairs = list(product(batch, views))
    paths = [
        cache.entry("features", READING, embedder.fingerprint, example.digest, view)
        for example, view in pairs
    ]
    found = [cache.read(path) for path in paths]
    if missing := [index for index, content in enumerate(found) if content is None]:
        images: dict[str, Image] = {}
        pictures = []
        for example, view in (pairs[index] for index in missing):
            if example.digest not in images:
                images[example.digest] = read_image(example.photo, embedder.size)
            pictures.append(view.of(images[example.digest], embedder.size, example.digest))
        for index, features in zip(missing, embedder.embed(pictures), strict=True):
            cache.write(paths[index], content := features.tobytes())
            found[index] = content
    joined = np.frombuffer(b"".join(filter(None, found)), np.float32)
    return joined.reshape(len(batch), len(views), -1)
