"""Augment whole batches as tensors."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from handful.data.augmentation import Augmentation
from handful.nn.devices import on_device


def augment(pixels: Tensor, augmentation: Augmentation, rng: np.random.Generator) -> Tensor:
    """Random views [B, H, W, 3], as floats from 0 to 255, of a batch of the same shape."""
    warps, colours = map(on_device, augmentation.draw(rng, len(pixels)))
    planes = pixels.permute(0, 3, 1, 2).float()
    grid = F.affine_grid(warps, list(planes.shape), align_corners=False)
    warped = F.grid_sample(planes, grid, padding_mode="reflection", align_corners=False)
    coloured = torch.baddbmm(colours[..., 3:], colours[..., :3], warped.flatten(2))
    return coloured.clamp_(0, 255).view_as(warped).permute(0, 2, 3, 1)
