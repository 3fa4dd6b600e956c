"""Networks without their weights, so that both built-in backbones are prepared without torch.

Each blank tensor's `doc_string` names the published tensor that fills it, with `.T` if that is
to be transposed. `python -m handful.nn.templates` writes these files.

DINOv2's position embeddings (Meta, Apache-2.0) are not blank, as they are resized to our grid, and
another library's resizing differs in the last bit, which int8 rounding turns into other answers.
Nor is the query of SigLIP 2's pooling (Google, Apache-2.0), which the exporter computes ahead.
"""

from collections.abc import Mapping
from pathlib import Path

import onnx
from onnx.numpy_helper import from_array

from handful.heads import Floats

FOLDER = Path(__file__).parent


def filled(name: str, weights: Mapping[str, Floats]) -> onnx.ModelProto:
    network = onnx.load(FOLDER / f"{name}.onnx")
    for blank in network.graph.initializer:
        if blank.doc_string:
            blank.CopyFrom(from_array(tensor_for(blank.doc_string, weights), blank.name))
    return network


def tensor_for(source: str, weights: Mapping[str, Floats]) -> Floats:
    return weights[source.removesuffix(".T")].T if source.endswith(".T") else weights[source]
