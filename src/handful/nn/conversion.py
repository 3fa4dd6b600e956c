"""Turn a torch encoder into the graph that the runtime runs."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import onnx.compose
import onnx.parser
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from handful.embedding.embedder import INPUT, OUTPUT, Embedder
from handful.errors import HandfulError
from handful.heads import unit
from handful.nn.encoders.encoder import Encoder

OPSET = 20
MIN_COSINE = 0.9


class OnePicture(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = deepcopy(encoder).cpu()
        self.encoder.tolerates_rounding = False

    def forward(self, pixels: Tensor) -> Tensor:
        return nn.functional.normalize(self.encoder(pixels))[0]


def to_onnx(encoder: Encoder) -> bytes:
    size = encoder.size
    ramp = np.linspace(0, 1, size)
    probe = (127 + 127 * np.sin((9 * ramp[:, None] + 5 * ramp)[..., None] * [1, 2, 3])).astype("u1")
    with _quiet():
        try:
            program = torch.onnx.export(
                OnePicture(encoder).eval(),
                (torch.from_numpy(probe[None]),),
                input_names=["pixels"],
                output_names=[OUTPUT],
                opset_version=OPSET,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            raise HandfulError(f"{encoder.name} does not convert to ONNX") from error
        assert program
        network = program.model_proto
        for node in network.graph.node:
            del node.metadata_props[:]  # stack traces, with the paths of this installation
        del network.graph.value_info[:], network.graph.metadata_props[:]
        if encoder.tolerates_rounding:
            network = _with_int8_products(network)
    model = onnx.compose.merge_models(
        _resizer(size, network.ir_version), network, [("resized", "pixels")]
    )
    onnx.helper.set_model_props(model, {"size": str(size)})
    graph = model.SerializeToString()
    if not Embedder(graph)(probe) @ unit(encoder.embed(probe[None]))[0] > MIN_COSINE:
        raise HandfulError(f"{encoder.name} gives other features once it is converted to ONNX")
    return graph


def _resizer(size: int, ir_version: int) -> onnx.ModelProto:
    """Squash the whole picture as Pillow's bicubic filter does."""
    return onnx.parser.parse_model(f"""
        <ir_version: {ir_version}, opset_import: ["" : {OPSET}]>
        resizer (uint8[height, width, 3] {INPUT}) => (uint8[1, {size}, {size}, 3] resized)
        <int64[1] batch_axis = {{0}}, int64[4] resized_shape = {{1, {size}, {size}, 3}}>
        {{
            batch_of_one = Unsqueeze({INPUT}, batch_axis)
            resized = Resize
                <mode = "cubic", cubic_coeff_a = -0.5, antialias = 1, exclude_outside = 1>
                (batch_of_one, , , resized_shape)
        }}
    """)


def _with_int8_products(network: onnx.ModelProto) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        # Seven-bit weights: eight overflow the 16-bit sums of CPUs that have only AVX2.
        quantize_dynamic(
            network, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        return onnx.load(path)


@contextmanager
def _quiet() -> Iterator[None]:
    """The converters give advice that is meant for their own callers, not for our users."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
