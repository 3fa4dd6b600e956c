"""Pretrained timm models, cut into blocks."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import timm
from huggingface_hub import try_to_load_from_cache
from timm.data.config import resolve_model_data_config
from timm.models.vision_transformer import VisionTransformer
from torch import nn

from handful.embedding.weights import DEFAULT_BACKBONE, DINOV2, cap_hub_timeouts
from handful.errors import HandfulError
from handful.nn.encoders import transformers
from handful.nn.encoders.encoder import FORMAT, Encoder, Standardise


def timm_encoder(name: str, size: int | None, *, pretrained: bool, format: int = FORMAT) -> Encoder:
    encoder = as_encoder(_create(name, _weights(name) if pretrained else None), name, size, format)
    encoder.format = format
    encoder.dimensions()
    return encoder


def as_encoder(model: Any, name: str, size: int | None, format: int = FORMAT) -> Encoder:
    config = resolve_model_data_config(model)
    standardise = Standardise(config["mean"], config["std"])
    # A format-1 run of any plain transformer was trained to be read by its class token.
    plain = type(model) is VisionTransformer and model.has_class_token
    if plain if format == 1 else transformers.can_cut(model):
        size = size or transformers.default_size(model)
        by_class_token = format == 1 or transformers.is_read_by_class_token(model)
        (first, *rest), readout = transformers.cut(model, size, by_class_token=by_class_token)
        blocks = [nn.Sequential(standardise, first), *rest]
        return Encoder(name, size, blocks, readout, tolerates_rounding=True)

    native = config["input_size"][-1]
    if size not in (None, native) and getattr(model, "pretrained_cfg", {}).get("fixed_input_size"):
        raise HandfulError(f"{name} only takes images of {native} pixels")
    # Other families have no common notion of a block, so they are tuned whole.
    return Encoder(name, size or native, [nn.Sequential(standardise, model)], nn.Identity())


def downloaded_encoder(folder: Path) -> Encoder:
    """The default backbone, from a folder that holds its published weights."""
    if not DINOV2.is_in(path := folder / DINOV2.file):
        raise HandfulError(f"{path} is damaged, or not the weights of {DINOV2.repository}")
    return as_encoder(_create(DEFAULT_BACKBONE, {"file": str(path)}), DEFAULT_BACKBONE, None)


def _weights(name: str) -> dict[str, object]:
    """Where timm is to look. Left to itself it asks the hub every time, even for a cached file."""
    if name == DEFAULT_BACKBONE:
        return {"file": str(DINOV2.fetch())}
    with suppress(RuntimeError):  # an unknown tag, which `_create` reports
        config = timm.get_pretrained_cfg(name)
        if config and config.hf_hub_id:
            path = try_to_load_from_cache(config.hf_hub_id, "model.safetensors")
            if isinstance(path, str):
                return {"file": path, "custom_load": False}
    return {}


def _create(name: str, weights: dict[str, object] | None) -> nn.Module:
    if not timm.is_model(name):
        raise HandfulError(
            f"unknown backbone '{name}'; give a run folder or a name from timm.list_models(), "
            "or add your own with --plugin"
        )
    cap_hub_timeouts()
    try:
        return timm.create_model(
            name, pretrained=weights is not None, pretrained_cfg_overlay=weights, num_classes=0
        )
    except Exception as error:  # the hub client, its HTTP library and timm each have their own
        raise HandfulError(
            f"cannot get the weights of '{name}' ({type(error).__name__}); check the name and "
            "connect to the internet once, or give a run folder as the backbone"
        ) from error
