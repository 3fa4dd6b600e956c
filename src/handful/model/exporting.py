"""One ONNX file that gives a model's answers with nothing but ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnx.compose
from onnx.numpy_helper import from_array

from handful.embedding.embedder import INPUT, OUTPUT, open_session
from handful.embedding.graphs import parsed
from handful.errors import HandfulError
from handful.model.model import Model
from handful.storage import file_path, require_writable, write_atomically

PRODUCER = "handful"
TOLERANCE = 1e-3


def export(model: Model, path: str | Path) -> None:
    """Write a model as one ONNX file, after checking that it agrees with `model.predict`.

    Its input `image` is uint8 [height, width, 3]. Its outputs are `probabilities` [classes], in
    the order of its `classes` metadata, and `known`, which is false for "none of these".

    Raises:
        HandfulError: `path` holds something other than an export, or the head has no ONNX form.

    Example:
        >>> handful.export(model, "my.onnx")
    """
    require_writable(file_path(path), "an export", lambda start: PRODUCER.encode() in start[:12])
    write_atomically(Path(path), exported_graph(model))


def exported_graph(model: Model) -> bytes:
    if not model.head.onnx:
        raise HandfulError(f"a head of the kind '{model.head.kind}' has no ONNX form")
    encoder = onnx.load_from_string(model.support.embedder.graph)
    del encoder.graph.output[1:]  # the units behind the details
    whole = onnx.compose.merge_models(
        encoder, _answer(model, encoder), [(OUTPUT, "embedding")], producer_name=PRODUCER
    )
    onnx.helper.set_model_props(whole, {"classes": json.dumps(model.classes)})
    graph = whole.SerializeToString()
    _check_parity(model, graph)
    return graph


def _answer(model: Model, encoder: onnx.ModelProto) -> onnx.ModelProto:
    ways, dimensions = len(model.classes), model.support.embedder.dimensions
    answer = parsed(
        f"""
        answer (float[{dimensions}] embedding) => (float[{ways}] probabilities, bool known)
        <int64[1] first = {{0}}, int64[1] end = {{{model.support.embedder.summary.stop}}}>
        {{
            {model.head.onnx}
            logits = Div(scores, temperature)
            probabilities = Softmax(logits)
            whole_picture = Slice(embedding, first, end)
            support_similarities = MatMul(support_features, whole_picture)
            nearest_similarity = ReduceMax <keepdims = 0> (support_similarities)
            known = GreaterOrEqual(nearest_similarity, threshold)
        }}
        """,
        like=encoder,
    )
    constants = model.head.arrays() | {
        "temperature": np.array(model.temperature, np.float32),
        "support_features": model.support.summaries,
        "threshold": np.array(model.threshold, np.float32),
    }
    answer.graph.initializer.extend(from_array(array, name) for name, array in constants.items())
    return answer


def _check_parity(model: Model, graph: bytes) -> None:
    session, rng, size = open_session(graph), np.random.default_rng(0), model.support.embedder.size
    for shape in [(size, size, 3), (size // 2, size + 7, 3), (7, 5, 3)]:
        pixels = rng.integers(256, size=shape, dtype=np.uint8)
        probabilities, known = session.run(None, {INPUT: pixels})
        (expected,) = model.predict(pixels)
        gap = np.abs(probabilities - list(expected.probabilities.values())).max()
        if not gap < TOLERANCE or known != (expected.status == "ok"):
            raise HandfulError("the exported graph disagrees with the model, so it was not written")
