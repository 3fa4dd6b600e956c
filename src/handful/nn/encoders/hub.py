"""Pretrained timm models, cut into blocks."""

import timm
from timm.data.config import resolve_model_data_config
from timm.models.vision_transformer import VisionTransformer
from torch import nn

from handful.errors import HandfulError
from handful.nn.encoders import transformers
from handful.nn.encoders.encoder import Encoder, Standardise


def timm_encoder(name: str, size: int | None, *, pretrained: bool) -> Encoder:
    model = _create(name, pretrained)
    config = resolve_model_data_config(model)
    standardise = Standardise(config["mean"], config["std"])
    if type(model) is VisionTransformer and model.has_class_token:
        size = size or transformers.default_size(model)
        (first, *rest), readout = transformers.cut(model, size)
        blocks = [nn.Sequential(standardise, first), *rest]
        return Encoder(name, size, blocks, readout, tolerates_rounding=True)

    native = config["input_size"][-1]
    if size not in (None, native) and getattr(model, "pretrained_cfg", {}).get("fixed_input_size"):
        raise HandfulError(f"{name} only takes images of {native} pixels")
    # Other families have no common notion of a block, so they are tuned whole.
    return Encoder(name, size or native, [nn.Sequential(standardise, model)], nn.Identity())


def _create(name: str, pretrained: bool) -> nn.Module:
    if not timm.is_model(name):
        raise HandfulError(
            f"unknown backbone '{name}'; give a run folder or a name from timm.list_models()"
        )
    try:
        return timm.create_model(name, pretrained=pretrained, num_classes=0)
    except Exception as error:  # the hub client, its HTTP library and timm each have their own
        raise HandfulError(
            f"cannot get the weights of '{name}' ({type(error).__name__}); check the name and "
            "connect to the internet once, or give a run folder as the backbone"
        ) from error
