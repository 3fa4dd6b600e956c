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


def joined(graphs: Sequence[bytes]) -> bytes:
    """Several networks as one, whose features are theirs end to end, weighed equally."""
    if len(graphs) == 1:
        return graphs[0]
    embedders = [OnnxEmbedder(each) for each in graphs]
    networks = [
        onnx.compose.add_prefix(onnx.load_from_string(each), f"network{index}/")
        for index, each in enumerate(graphs)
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
    return whole.SerializeToString()


def parsed(graph: str, like: onnx.ModelProto) -> onnx.ModelProto:
    """A graph in ONNX's text form, at the versions of the one that it is to be merged with."""
    opset = next(entry.version for entry in like.opset_import if not entry.domain)
    return onnx.parser.parse_model(
        f'<ir_version: {like.ir_version}, opset_import: ["" : {opset}]> {graph}'
    )


def with_rows_scaled(network: onnx.ModelProto) -> onnx.ModelProto:
    """Bring each token to one size for its product with a layer's weights, and back afterwards.

    Int8 has one scale for all tokens. A few of SigLIP's are so large that the rest round to zero.
    """
    shapes = {each.name: tuple(each.dims) for each in network.graph.initializer}
    make, nodes = onnx.helper.make_node, []
    for node in network.graph.node:
        # The square products, after attention, have no such tokens.
        if node.op_type != "MatMul" or len(set(shapes.get(node.input[1], ()))) != 2:
            nodes.append(node)
            continue
        (rows, weights), (out,) = node.input, node.output
        nodes += [
            make("Abs", [rows], [f"{out}_sizes"]),
            make("ReduceMax", [f"{out}_sizes", "last_axis"], [f"{out}_scales"]),
            make("Div", [rows, f"{out}_scales"], [f"{out}_rows"]),
            make("MatMul", [f"{out}_rows", weights], [f"{out}_scaled"], name=node.name),
            make("Mul", [f"{out}_scaled", f"{out}_scales"], [out]),
        ]
    del network.graph.node[:]
    network.graph.node.extend(nodes)
    last_axis = onnx.helper.make_tensor("last_axis", onnx.TensorProto.INT64, [1], [-1])
    network.graph.initializer.append(last_axis)
    return network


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
