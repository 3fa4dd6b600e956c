"""Encoders by name, and the weights file of a run."""

import json
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open

from handful.embedding.weights import DINOV2
from handful.errors import HandfulError
from handful.nn.devices import best_device
from handful.nn.encoders.convnets import NETWORKS, convnet
from handful.nn.encoders.encoder import FORMAT, Encoder
from handful.storage import write_atomically

WEIGHTS = "encoder.safetensors"
LEARNT = "learnt/"


def new_encoder(name: str, size: int, format: int = FORMAT) -> Encoder:
    """An untrained network."""
    if name in NETWORKS:
        return convnet(name, size)
    from handful.nn.encoders.hub import timm_encoder  # timm takes seconds to import

    return timm_encoder(name, size, pretrained=False, format=format)


def load_encoder(backbone: str | Path) -> Encoder:
    """The frozen network of a run, of a folder of the default's weights, or of a timm model."""
    if Path(backbone, DINOV2.file).is_file():
        from handful.nn.encoders.hub import downloaded_encoder

        encoder = downloaded_encoder(Path(backbone))
    elif Path(backbone).is_dir():
        encoder = read_encoder(Path(backbone))
    elif str(backbone) in NETWORKS:
        raise HandfulError(
            f"'{backbone}' has no weights until `handful pretrain` trains it; give that run's "
            "folder, or a timm name with its tag, such as resnet18.a1_in1k"
        )
    else:
        from handful.nn.encoders.hub import timm_encoder

        encoder = timm_encoder(str(backbone), None, pretrained=True)
    return encoder.eval().requires_grad_(False).to(best_device())


def write_encoder(encoder: Encoder, run: Path) -> None:
    about = {
        "format": encoder.format,
        "backbone": encoder.name,
        "size": encoder.size,
        "trained_on": encoder.trained_on,
        "validated_on": encoder.validated_on,
    }
    learnt = {LEARNT + name: tensor for name, tensor in encoder.learnt.items()}
    weights = {name: each.contiguous() for name, each in (encoder.state_dict() | learnt).items()}
    write_atomically(run / WEIGHTS, safetensors.torch.save(weights, {"handful": json.dumps(about)}))


def read_encoder(run: Path) -> Encoder:
    path = run / WEIGHTS
    if not path.is_file():
        raise HandfulError(f"{run} is not a run from `handful pretrain`: it has no {WEIGHTS}")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["handful"])
        if about["format"] > FORMAT:
            raise HandfulError(f"{run} was written by a newer Handful; upgrade to read it")
        encoder = new_encoder(about["backbone"], about["size"], about["format"])
        weights = safetensors.torch.load_file(path)
        for name in [name for name in weights if name.startswith(LEARNT)]:
            encoder.learnt[name.removeprefix(LEARNT)] = weights.pop(name)
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError, RuntimeError) as error:
        raise HandfulError(f"{path} is damaged") from error
    try:
        encoder.load_state_dict(weights)
    except RuntimeError as error:
        raise HandfulError(f"{path} does not fit {encoder.name}, as that is now defined") from error
    encoder.trained_on, encoder.validated_on = about["trained_on"], about["validated_on"]
    return encoder
