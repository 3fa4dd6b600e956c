"""Build the graph that a model ships: a picture of any size in, unit-length features out."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import onnx.compose
import onnx.parser

from handful.embedding.embedder import INPUT, OUTPUT, OnnxEmbedder

OPSET = 20
PIXELS = "pixels"


def shipping_graph(network: onnx.ModelProto, *, int8: bool) -> bytes:
    """`network` takes `PIXELS`, uint8 [1, size, size, 3], to `OUTPUT`."""
    size = network.graph.input[0].type.tensor_type.shape.dim[1].dim_value
    # Squash the whole picture as Pillow's bicubic filter does.
    resizer = parsed(
        f"""
        resizer (uint8[height, width, 3] {INPUT}) => (uint8[1, {size}, {size}, 3] resized)
        <int64[1] batch_axis = {{0}}, int64[4] resized_shape = {{1, {size}, {size}, 3}}>
        {{
            batch_of_one = Unsqueeze({INPUT}, batch_axis)
            resized = Resize
                <mode = "cubic", cubic_coeff_a = -0.5, antialias = 1, exclude_outside = 1>
                (batch_of_one, , , resized_shape)
        }}
        """,
        like=network,
    )
    network = with_int8_products(network) if int8 else network
    whole = onnx.compose.merge_models(resizer, network, [("resized", PIXELS)])
    onnx.helper.set_model_props(whole, {"size": str(size)})
    return whole.SerializeToString()


def joined(embedders: Sequence[OnnxEmbedder]) -> OnnxEmbedder:
    """Several networks as one, whose features are theirs end to end, weighed equally."""
    if len(embedders) == 1:
        return embedders[0]
    networks = [
        onnx.compose.add_prefix(onnx.load_from_string(each.graph), f"network{index}/")
        for index, each in enumerate(embedders)
    ]
    copies = [f'"{each.graph.input[0].name}" = Identity({INPUT})' for each in networks]
    parts = ", ".join(f'"{each.graph.output[0].name}"' for each in networks)
    dimensions = sum(each.dimensions for each in embedders)
    whole = parsed(
        f"""
        joined (uint8[height, width, 3] {INPUT}) => (float[{dimensions}] {OUTPUT})
        {{
            {" ".join(copies)}
            end_to_end = Concat <axis = 0> ({parts})
            {OUTPUT} = LpNormalization(end_to_end)
        }}
        """,
        like=networks[0],
    )
    for network in networks:
        whole.graph.initializer.extend(network.graph.initializer)
    nodes, middle = list(whole.graph.node), len(networks)
    nodes[middle:middle] = [node for network in networks for node in network.graph.node]
    del whole.graph.node[:]
    whole.graph.node.extend(nodes)
    onnx.helper.set_model_props(whole, {"size": str(max(each.size for each in embedders))})
    return OnnxEmbedder(whole.SerializeToString())


def parsed(graph: str, like: onnx.ModelProto) -> onnx.ModelProto:
    """A graph in ONNX's text form, at the versions of the one that it is to be merged with."""
    opset = next(entry.version for entry in like.opset_import if not entry.domain)
    return onnx.parser.parse_model(
        f'<ir_version: {like.ir_version}, opset_import: ["" : {opset}]> {graph}'
    )


def with_int8_products(network: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.quantization import quantize_dynamic  # slow, and exports do without it

    with tempfile.TemporaryDirectory() as folder, quiet():
        path = Path(folder) / "int8.onnx"
        # Seven-bit weights: eight overflow the 16-bit sums of CPUs that have only AVX2.
        quantize_dynamic(
            network, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        return onnx.load(path)


@contextmanager
def quiet() -> Iterator[None]:
    """The converters give advice that is meant for their own callers, not for our users."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
