"""SigLIP 2's image tower, read as `--thorough` reads it. Only its template needs torch."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.nn.encoders.encoder import Encoder, Standardise
from handful.nn.encoders.transformers import centre_weights

ARCHITECTURE = "vit_base_patch16_siglip_224"
NINTH_LAYER = 8
WEIGHTS = (0.5, 1, 1.2)


class Readout(nn.Module):
    """The ninth layer's mean and spread, and last the pooled output, which names are like."""

    model: Any
    centre: Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.register_buffer("centre", centre_weights(model.patch_embed.grid_size[0]))

    def forward(self, images: Tensor) -> Tensor:
        last, (ninth,) = self.model.forward_intermediates(
            images, indices=[NINTH_LAYER], norm=True, output_fmt="NLC"
        )
        parts = (self.centre * ninth).sum(1), ninth.std(1), self.model.forward_head(last)
        return torch.cat([w * F.normalize(each) for w, each in zip(WEIGHTS, parts, strict=True)], 1)


def siglip_encoder(model: Any) -> Encoder:
    standardise = Standardise(mean=[0.5] * 3, std=[0.5] * 3)
    return Encoder(ARCHITECTURE, model.patch_embed.img_size[0], [standardise], Readout(model))
