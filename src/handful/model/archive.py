"""The model file: one zip of JSON, safetensors and ONNX. docs/model-format.md describes it."""

import json
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy

from handful.data.labelled import LabelledPhotos
from handful.embedding.embedder import OnnxEmbedder
from handful.errors import HandfulError, some
from handful.heads import SCORERS
from handful.model.model import Model
from handful.model.support_set import SupportPhoto, SupportSet
from handful.storage import file_path, replacing, require_writable
from handful.trust.assessment import Assessment, Outcome

FORMAT = 2
MANIFEST, ARRAYS, ENCODER = "handful.json", "arrays.safetensors", "encoder.onnx"
PLAIN_FIELDS = ("method", "temperature", "threshold", "tuned", "related")
HELD_OUT_FIELDS = ("guess", "confidence", "label_probability", "unknown", "weight")


def save(model: Model, path: str | Path) -> None:
    """The same as `model.save(path)`. It replaces an earlier model, and nothing else."""
    require_model_or_nothing(file_path(path))
    with replacing(Path(path)) as scratch:
        write_model(model, scratch)


def load(path: str | Path) -> Model:
    """Open a model that this or any earlier release saved. It needs no other file and no network.

    Raises:
        HandfulError: The file is missing, damaged, or from a later release.

    Example:
        >>> answers = handful.load("my.handful").predict("unsorted/")
    """
    if not Path(path).is_file():
        raise HandfulError(f"there is no model file at {path}")
    try:
        with zipfile.ZipFile(path) as archive:  # reading a member verifies its checksum
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise HandfulError(
                    f"{path} is in a newer format ({manifest['format']}); upgrade Handful"
                )
            if (kind := _migrated(manifest)["head"]) not in SCORERS:
                raise HandfulError(
                    f"{path} has a head of the kind '{kind}'; import its class first"
                )
            return _model(_migrated(manifest), archive.read(ARRAYS), archive.read(ENCODER))
    except (PermissionError, HandfulError):
        raise
    except Exception as error:  # zip, JSON, safetensors and ONNX Runtime each have their own
        raise HandfulError(f"{path} is damaged, or is not a Handful model") from error


def as_model(model: Model | str | Path) -> Model:
    return model if isinstance(model, Model) else load(model)


def require_model_or_nothing(path: Path) -> None:
    require_writable(path, "a Handful model", lambda start: MANIFEST.encode() in start[:64])


def require_no_loss(path: Path, photos: LabelledPhotos) -> None:
    """Refuse to replace a model whose updates a fit on `photos` would undo."""
    try:
        with zipfile.ZipFile(path) as archive:
            stored = _migrated(json.loads(archive.read(MANIFEST)))["photos"]
    except Exception:  # there is none, or it is damaged
        return
    kept = {(example.digest, example.label) for example in photos.examples}
    if lost := [
        each["name"]
        for each in stored
        if each.get("updated") and (each["digest"], each["label"]) not in kept
    ]:
        raise HandfulError(
            f"{path} has photos or labels from `update` that these photos lack: {some(lost, 3)}; "
            "choose another output, or pass --force to lose them"
        )


def write_model(model: Model, file: Path | BinaryIO) -> None:
    support = model.support
    if vars(model.head).keys() != model.head.arrays().keys():
        raise HandfulError(f"make {model.head.kind} a dataclass of arrays, or it cannot be saved")
    held_out = {
        outcome.digest: {name: getattr(outcome, name) for name in HELD_OUT_FIELDS}
        for outcome in model.assessment.outcomes
    }
    manifest = {
        "format": FORMAT,
        "classes": model.classes,
        "backbone": support.backbone,
        "head": model.head.kind,
        "taught_share": model.assessment.taught_share,
        **{name: getattr(model, name) for name in PLAIN_FIELDS},
        "photos": [
            {
                "name": photo.name,
                "label": photo.label,
                "digest": photo.digest,
                "likeness": photo.perceptual_hash,
                "group": photo.group,
                "updated": photo.updated,
                "held_out": held_out.get(photo.digest),
            }
            for photo in support.photos
        ],
    }
    arrays = {f"head/{name}": array for name, array in model.head.arrays().items()}
    arrays |= {"features": support.features, "viewed": support.viewed, "views": support.views}
    if support.names:
        arrays["names"] = np.stack([support.names[each] for each in model.classes])
    if support.base:
        arrays["base_features"], arrays["base_labels"] = support.base
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(ARRAYS, safetensors.numpy.save(arrays))
        archive.writestr(ENCODER, support.embedder.graph)


def _migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format"] > 1:
        return manifest
    # Its one kind of head had the temperature folded in. Any photo may have come from `update`.
    photos = [
        each | {"group": None, "updated": not manifest["tuned"]} for each in manifest["photos"]
    ]
    return manifest | {"head": "linear", "temperature": 1, "taught_share": 1, "photos": photos}


def _model(manifest: dict[str, Any], arrays_file: bytes, graph: bytes) -> Model:
    arrays, photos = safetensors.numpy.load(arrays_file), manifest["photos"]
    if manifest["format"] == 1:  # it had every view of every photo, in one array
        views = arrays["features"]
        arrays |= {"features": views[0], "viewed": np.arange(len(photos)), "views": views[1:]}
    support = SupportSet(
        manifest["backbone"],
        OnnxEmbedder(graph),
        tuple(
            SupportPhoto(
                each["name"],
                each["label"],
                each["digest"],
                each["likeness"],
                each["group"],
                each["updated"],
            )
            for each in photos
        ),
        arrays["features"],
        arrays["viewed"],
        arrays["views"],
        (arrays["base_features"], arrays["base_labels"]) if "base_labels" in arrays else None,
        dict(zip(manifest["classes"], arrays.get("names", []), strict=False)),
    )
    head = SCORERS[manifest["head"]].from_arrays(
        {name.removeprefix("head/"): array for name, array in arrays.items()}
    )
    ways = head(support.features[None, :1].astype(np.float32)).shape[-1]
    if (ways, len(support.features)) != (len(support.classes), len(photos)):
        raise ValueError("the manifest does not match the arrays")
    outcomes = (
        Outcome(each["name"], each["label"], each["digest"], **each["held_out"])
        for each in photos
        if each["held_out"]
    )
    return Model(
        support=support,
        head=head,
        assessment=Assessment(support.classes, outcomes, manifest["taught_share"]),
        **{name: manifest[name] for name in PLAIN_FIELDS},
    )
