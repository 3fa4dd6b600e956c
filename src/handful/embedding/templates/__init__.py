"""Networks without their weights, so that the default backbone is prepared without torch.

Each blank tensor's `doc_string` names the published tensor that fills it, with `.T` if that is
to be transposed. `python -m handful.nn.templates` writes these files.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx.numpy_helper import from_array
from PIL import Image

from handful.heads import Floats

FOLDER = Path(__file__).parent


def filled(name: str, weights: Mapping[str, Floats]) -> onnx.ModelProto:
    network = onnx.load(FOLDER / f"{name}.onnx")
    for blank in network.graph.initializer:
        if blank.doc_string:
            blank.CopyFrom(
                from_array(tensor_for(blank.doc_string, blank.dims, weights), blank.name)
            )
    return network


def tensor_for(source: str, shape: Sequence[int], weights: Mapping[str, Floats]) -> Floats:
    if source.endswith(".T"):
        return weights[source.removesuffix(".T")].T
    if source == "pos_embed":
        return _resized_positions(weights[source][0], shape[1])[None]
    return weights[source]


def _resized_positions(positions: Floats, count: int) -> Floats:
    """Position embeddings [1 + side², C] for another grid of patches, as timm resizes them."""
    old, new = math.isqrt(len(positions) - 1), math.isqrt(count - 1)
    planes = positions[1:].T.reshape(-1, old, old)
    resized = [
        Image.fromarray(each).resize((new, new), Image.Resampling.BICUBIC) for each in planes
    ]
    return np.concatenate([positions[:1], np.array(resized).reshape(len(planes), -1).T])
