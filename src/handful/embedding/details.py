"""Details: how strongly each hidden unit of a transformer fires anywhere in a photo.

A unit of a block's MLP answers to one small thing, such as a spot, a stroke or a fingertip. Its
greatest value over the patches says whether the photo has that thing, however small it is, and
costs no further pass through the network. Where it fired is the evidence for an answer.
"""

from itertools import groupby

import onnx

from handful.embedding.embedder import DETAILS, OUTPUT
from handful.embedding.graphs import parsed

BLOCKS = (5, 7, 9, 10)  # of twelve, from 0: earlier ones know too little, and the last only objects
MIN_PATCHES = 4


def with_details(graph: bytes) -> bytes:
    """The same graph, with details after its features and their units as further outputs."""
    model = onnx.load_from_string(graph)
    if not (layers := _hidden_layers(model)):
        return graph
    details = sum(_shape(each)[2] for each in layers)
    (features,) = model.graph.output
    pooling = parsed(
        f"""
        pooling () => () <int64[2] over_patches = {{0, 1}}>
        {{
            {" ".join(_pooled(each.name, f"details{index}") for index, each in enumerate(layers))}
            {OUTPUT} = Concat <axis = 0>
                (summary, {", ".join(f"details{index}" for index in range(len(layers)))})
        }}
        """,
        like=model,
    ).graph
    (last,) = (node for node in model.graph.node if OUTPUT in node.output)
    last.output[0] = "summary"
    model.graph.node.extend(pooling.node)
    model.graph.initializer.extend(pooling.initializer)
    features.type.tensor_type.shape.dim[0].dim_value += details
    model.graph.output.extend(layers)
    model.metadata_props.add(key=DETAILS, value=str(details))
    return model.SerializeToString()


def _pooled(units: str, name: str) -> str:
    """The root evens out the units, of which a few fire far more strongly than the rest."""
    return f"""
        {name}_peaks = ReduceMax <keepdims = 0> ("{units}", over_patches)
        {name}_fired = Relu({name}_peaks)
        {name}_roots = Sqrt({name}_fired)
        {name} = LpNormalization({name}_roots)
    """


def _hidden_layers(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Those of `BLOCKS` in each network, as [1, tokens, units]. A convolutional one has none."""
    values = {each.name: each for each in onnx.shape_inference.infer_shapes(model).graph.value_info}
    names = [node.output[0] for node in model.graph.node if node.op_type == "Gelu"]
    chosen: list[str] = []
    for _, group in groupby(names, key=lambda name: name.rpartition("/")[0]):
        network = list(group)
        chosen += dict.fromkeys(network[block * len(network) // 12] for block in BLOCKS)
    layers = [values[name] for name in chosen if name in values]
    return [each for each in layers if len(_shape(each)) == 3 and _shape(each)[1] >= MIN_PATCHES]


def _shape(value: onnx.ValueInfoProto) -> list[int]:
    return [each.dim_value for each in value.type.tensor_type.shape.dim]
