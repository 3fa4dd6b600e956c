"""What turns pictures into features, and the ONNX graph that does so in every model."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
import onnxruntime

from handful.data.images import Photo, Pixels, read_image
from handful.heads import Floats

INPUT, OUTPUT, DETAILS = "image", "features", "details"

onnxruntime.disable_telemetry_events()  # for a program that loaded it before it imported Handful


class Embedder(Protocol):
    size: int
    """The side of the square that it squashes a picture to."""
    batch: int
    """How many photos it works best on at once."""

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the features."""

    def embed(self, pictures: Sequence[Pixels]) -> Floats:
        """The features [B, D] of pictures of any size."""


class OnnxEmbedder:
    """Each photo runs alone on one thread, and callers run several at once.

    That keeps every core busy, decoding included. It also makes a photo's features independent
    of its neighbours, which they would not be in an int8 batch that shares one scale.

    The features are a summary of the whole picture, of unit length, and then any `details`.
    """

    batch = 1

    def __init__(self, graph: bytes) -> None:
        self.graph = graph
        self._session = open_session(graph)
        about = self._session.get_modelmeta().custom_metadata_map
        self.size, self.details = int(about["size"]), int(about.get(DETAILS, 0))
        self.dimensions: int = self._session.get_outputs()[0].shape[0]
        self.summary = slice(self.dimensions - self.details)

    def embed(self, pictures: Sequence[Pixels]) -> Floats:
        return np.stack([self._session.run([OUTPUT], {INPUT: each})[0] for each in pictures])

    def embed_photo(self, photo: Photo) -> Floats:
        """The features [D] of a photo that leaves no trace in the cache."""
        return self.embed([np.asarray(read_image(photo, self.size))])[0]

    def look_into(self, photo: Photo) -> tuple[Floats, list[Floats]]:
        """The same, and the layers of hidden units [tokens, units] that its details come from."""
        features, *layers = self._session.run(
            None, {INPUT: np.asarray(read_image(photo, self.size))}
        )
        return features, [each[0] for each in layers]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        # scikit-learn's workers copy estimators, and a session cannot be copied.
        return OnnxEmbedder, (self.graph,)


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
