"""The model file: one zip of JSON, safetensors and ONNX. docs/model-format.md describes it."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy

from handful.embedding.embedder import Embedder
from handful.errors import HandfulError
from handful.heads import Head
from handful.model.model import Judgement, Model, SupportPhoto
from handful.storage import replacing, require_writable

FORMAT = 1
MANIFEST, ARRAYS, ENCODER = "handful.json", "arrays.safetensors", "encoder.onnx"
PLAIN_FIELDS = ("method", "backbone", "threshold", "tuned", "related")


def save(model: Model, path: str | Path) -> None:
    """Write a model, whole or not at all. It replaces an earlier model, and nothing else."""
    require_model_or_nothing(Path(path))
    with replacing(Path(path)) as scratch:
        write_model(model, scratch)


def write_model(model: Model, file: Path | BinaryIO) -> None:
    manifest = {
        "format": FORMAT,
        "classes": model.classes,
        **{name: getattr(model, name) for name in PLAIN_FIELDS},
        "photos": [asdict(photo) for photo in model.photos],
    }
    arrays: dict[str, Any] = {
        "weight": model.head.weight[0],
        "bias": model.head.bias[0],
        "features": model.features,
    }
    if model.base:
        arrays["base_features"], arrays["base_labels"] = model.base
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(ARRAYS, safetensors.numpy.save(arrays))
        archive.writestr(ENCODER, model.embedder.graph)


def load(path: str | Path) -> Model:
    """Open a model. It needs no other file and no network."""
    if not Path(path).is_file():
        raise HandfulError(f"there is no model file at {path}")
    try:
        with zipfile.ZipFile(path) as archive:  # reading a member verifies its checksum
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] <= FORMAT:
                return _model(manifest, archive.read(ARRAYS), archive.read(ENCODER))
    except PermissionError:
        raise
    except Exception as error:  # zip, JSON, safetensors and ONNX Runtime each have their own
        raise HandfulError(f"{path} is damaged, or is not a Handful model") from error
    raise HandfulError(f"{path} is in a newer format ({manifest['format']}); upgrade Handful")


def require_model_or_nothing(path: Path) -> None:
    require_writable(path, "a Handful model", lambda start: MANIFEST.encode() in start[:64])


def _model(manifest: dict[str, Any], arrays_file: bytes, graph: bytes) -> Model:
    arrays = safetensors.numpy.load(arrays_file)
    photos = (
        SupportPhoto(**photo | {"held_out": photo["held_out"] and Judgement(**photo["held_out"])})
        for photo in manifest["photos"]
    )
    model = Model(
        classes=tuple(manifest["classes"]),
        photos=tuple(photos),
        features=arrays["features"],
        head=Head(arrays["weight"][None], arrays["bias"][None]),
        embedder=Embedder(graph),
        base=(arrays["base_features"], arrays["base_labels"]) if "base_labels" in arrays else None,
        **{name: manifest[name] for name in PLAIN_FIELDS},
    )
    if (len(model.classes), len(model.photos)) != (len(arrays["bias"]), model.features.shape[1]):
        raise ValueError("the manifest does not match the arrays")
    return model
