"""A pile's photos and their features. A file that has not changed is not read a second time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful import cache
from handful.data.augmentation import ORIGINAL
from handful.data.images import digest
from handful.data.labelled import Example
from handful.data.parallel import stream
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.store import batch_features
from handful.errors import UnreadableImageError
from handful.heads import Floats
from handful.model.model import Model
from handful.progress import track

SETTLING_SECONDS = 2  # FAT's clock is this coarse, so a newer file could change and look the same


@dataclass(frozen=True)
class Pile:
    photos: list[Path]
    """Those that could be read."""
    summaries: Floats
    """[len(photos), D]. The details, which are most of the features, are not kept."""
    scores: Floats
    """[len(photos), N], if a model was given."""
    errors: dict[Path, str]
    """Why each of the others could not."""


def read_pile(paths: Sequence[Path], embedder: OnnxEmbedder, model: Model | None) -> Pile:
    def read(path: Path) -> Floats | str:
        try:
            return batch_features([Example(path, "", known_digest(path))], embedder, [ORIGINAL])
        except UnreadableImageError as error:
            return str(error)

    photos, errors = list[Path](), {}
    summaries = np.empty((len(paths), embedder.summary.stop), np.float32)
    scores = np.empty((len(paths), len(model.classes) if model else 0), np.float32)
    for path, result in zip(paths, track(stream(read, paths), "Reading", len(paths)), strict=True):
        if isinstance(result, str):
            errors[path] = result
        else:
            summaries[len(photos)] = result[0, 0, embedder.summary]
            scores[len(photos)] = model.head(result)[0, 0] if model else 0
            photos.append(path)
    return Pile(photos, summaries[: len(photos)], scores[: len(photos)], errors)


def known_digest(path: Path) -> str:
    """A photo's digest, remembered for as long as its file is untouched."""
    try:
        status = path.stat()
    except OSError:  # it is in a zip, or reading it will give the reason
        return digest(path)
    if abs(time.time() - status.st_mtime) < SETTLING_SECONDS:
        return digest(path)
    version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    entry = cache.entry("photos", "digest", path.absolute(), version)
    return cache.remembered(entry, lambda: digest(path).encode()).decode()
