"""One ONNX file that gives a model's answers with nothing but ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnx.compose
import onnx.parser
from onnx.numpy_helper import from_array

from handful.embedding.embedder import INPUT, OUTPUT, open_session
from handful.errors import HandfulError
from handful.model.model import Model
from handful.storage import require_writable, write_atomically

PRODUCER = "handful"
TOLERANCE = 1e-3


def export(model: Model, path: str | Path) -> None:
    """Write the graph, after checking that it agrees with `model.predict`."""
    require_writable(Path(path), "an export", lambda start: PRODUCER.encode() in start[:12])
    write_atomically(Path(path), exported_graph(model))


def exported_graph(model: Model) -> bytes:
    encoder = onnx.load_from_string(model.embedder.graph)
    whole = onnx.compose.merge_models(
        encoder, _head(model, encoder), [(OUTPUT, "unit_features")], producer_name=PRODUCER
    )
    onnx.helper.set_model_props(whole, {"classes": json.dumps(model.classes)})
    graph = whole.SerializeToString()
    _check_parity(model, graph)
    return graph


def _head(model: Model, encoder: onnx.ModelProto) -> onnx.ModelProto:
    ways, dimensions = model.head.weight[0].shape
    opset = next(entry.version for entry in encoder.opset_import if not entry.domain)
    head = onnx.parser.parse_model(f"""
        <ir_version: {encoder.ir_version}, opset_import: ["" : {opset}]>
        head (float[{dimensions}] unit_features) => (float[{ways}] probabilities, bool known)
        {{
            products = MatMul(class_weights, unit_features)
            logits = Add(products, class_biases)
            probabilities = Softmax(logits)
            similarities = MatMul(support_features, unit_features)
            nearest = ReduceMax <keepdims = 0> (similarities)
            known = GreaterOrEqual(nearest, threshold)
        }}
    """)
    constants = {
        "class_weights": model.head.weight[0],
        "class_biases": model.head.bias[0],
        "support_features": model.anchors,
        "threshold": np.array(model.threshold, dtype=np.float32),
    }
    head.graph.initializer.extend(from_array(array, name) for name, array in constants.items())
    return head


def _check_parity(model: Model, graph: bytes) -> None:
    session, rng, size = open_session(graph), np.random.default_rng(0), model.embedder.size
    for shape in [(size, size, 3), (size // 2, size + 7, 3), (7, 5, 3)]:
        pixels = rng.integers(256, size=shape, dtype=np.uint8)
        probabilities, known = session.run(None, {INPUT: pixels})
        (expected,) = model.predict(pixels)
        gap = np.abs(probabilities - list(expected.probabilities.values())).max()
        if not gap < TOLERANCE or known != (expected.status == "ok"):
            raise HandfulError("the exported graph disagrees with the model, so it was not written")
