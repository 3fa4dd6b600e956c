"""The features of each view of a user's photos, cached a photo at a time."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from handful.data.images import read_image
from handful.data.labelled import Example
from handful.data.parallel import stream_readable
from handful.embedding.embedder import Embedder
from handful.progress import track
from handful.storage import cache_path, replacing
from handful.task import Method

Stored = npt.NDArray[np.float16]


def embed_views(
    examples: Sequence[Example], embedder: Embedder, method: Method, *, cache: bool = True
) -> Stored:
    """[V, S, D], rounded as a model stores them, so that a refit sees the same numbers."""
    count, augmentation, size = method.view_count, method.augmentation, embedder.size

    def compute(example: Example) -> Stored:
        image = read_image(example.photo, size)
        views = [augmentation.view(image, size, example.digest, view) for view in range(1, count)]
        return np.array([embedder(each) for each in (np.asarray(image), *views)], dtype=np.float16)

    def recall(example: Example) -> Stored:
        path = cache_path("photos", embedder.fingerprint, example.digest, count, augmentation)
        if not path.exists():
            features = compute(example)
            with replacing(path) as scratch, scratch.open("wb") as file:
                np.save(file, features)
        return np.load(path)

    embedded = stream_readable(recall if cache else compute, examples)
    return np.stack(list(track(embedded, "Embedding", len(examples))), axis=1)
