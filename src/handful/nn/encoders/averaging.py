"""An encoder that looks at a photo and at its mirror image, and averages what it sees."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.nn.encoders.convnets import Grid
from handful.nn.encoders.encoder import Encoder


class Mirror(nn.Module):
    def forward(self, pixels: Tensor) -> Tensor:
        return torch.stack([pixels, pixels.flip(2)], dim=1)


class OnPairs(nn.Sequential):
    """Keeps a photo's two views in one row, so that its activations can still be cached."""

    def forward(self, pairs: Tensor) -> Tensor:
        return super().forward(pairs.flatten(0, 1)).unflatten(0, (-1, 2))


class Mean(nn.Module):
    def forward(self, pairs: Tensor) -> Tensor:
        return F.normalize(pairs, dim=-1).mean(dim=1)


def averaged(encoder: Encoder) -> Encoder:
    """A grid of features is also blurred, which stands in for slightly shifted views."""
    first, *rest = map(OnPairs, encoder.blocks)
    blur = [nn.AvgPool2d(3, stride=1, padding=1)] if isinstance(encoder.readout, Grid) else []
    readout = nn.Sequential(OnPairs(*blur, encoder.readout), Mean())
    return encoder.rebuilt([nn.Sequential(Mirror(), first), *rest], readout)
