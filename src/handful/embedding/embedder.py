"""An encoder as an ONNX graph: a picture of any size in, unit-length features out."""

import hashlib
from functools import cached_property

import numpy as np
import onnxruntime

from handful.data.images import Photo, Pixels, read_image
from handful.heads import Floats

INPUT, OUTPUT = "image", "features"


class Embedder:
    """Each photo runs alone on one thread, and callers run several at once.

    That keeps every core busy, decoding included. It also makes a photo's features independent
    of its neighbours, which they would not be in an int8 batch that shares one scale.
    """

    def __init__(self, graph: bytes) -> None:
        self.graph = graph
        self._session = open_session(graph)
        self.size = int(self._session.get_modelmeta().custom_metadata_map["size"])

    def __call__(self, pixels: Pixels) -> Floats:
        return self._session.run([OUTPUT], {INPUT: pixels})[0]

    def embed(self, photo: Photo) -> Floats:
        return self(np.asarray(read_image(photo, self.size)))

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Embedder, (self.graph,)  # scikit-learn's workers copy estimators; sessions cannot be

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
