"""A vision transformer as a chain of blocks, with features from two depths.

The last class token knows objects. Textures, strokes and cells show better three quarters of
the way up, so a summary of that layer travels with the tokens to the readout.
"""

from copy import deepcopy
from typing import Any

import torch
import torch.nn.functional as F
from timm.layers.patch_embed import PatchEmbed
from timm.models.deit import VisionTransformerDistilled
from timm.models.eva import Eva
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn

PATCHES_A_SIDE = 14
CENTRE_WIDTH = 0.4  # subjects tend to be in the middle
# Beside the last class token's 1. The spread varies least between photos, so it is scaled up.
SUMMARY_WEIGHTS = (0.7, 0.7, 1.4)
SUMMARY_ROWS = len(SUMMARY_WEIGHTS)


class Tokenise(nn.Module):
    """Everything that the model does before its first block."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        return self.model.forward_features(images)


class Summarise(nn.Module):
    """Prepend the class token, the patches' mean weighted to the centre, and their spread."""

    centre: Tensor
    weights: Tensor

    def __init__(self, norm: nn.Module, side: int) -> None:
        super().__init__()
        self.norm = norm
        self.register_buffer("centre", centre_weights(side))
        self.register_buffer("weights", torch.tensor(SUMMARY_WEIGHTS)[:, None])

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm(tokens).float()
        patches = normed[:, -len(self.centre) :]
        rows = [normed[:, 0], (self.centre * patches).sum(1), patches.std(1)]
        return torch.cat([self.weights * F.normalize(torch.stack(rows, 1), dim=-1), tokens], dim=1)


class PastSummary(nn.Module):
    def __init__(self, block: nn.Module) -> None:
        super().__init__()
        self.block = block

    def forward(self, rows: Tensor) -> Tensor:
        return torch.cat([rows[:, :SUMMARY_ROWS], self.block(rows[:, SUMMARY_ROWS:])], dim=1)


class ClassTokenOnly(nn.Module):
    """The last block, whose MLP is wasted on the patches, as nothing reads them."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.block = block

    def forward(self, tokens: Tensor) -> Tensor:
        block = self.block
        token = (tokens + block.ls1(block.attn(block.norm1(tokens))))[:, :1]
        return token + block.ls2(block.mlp(block.norm2(token)))


class Rotary(nn.Module):
    """A block with the rotary positions that its model would hand it."""

    rope: Tensor

    def __init__(self, block: nn.Module, rope: Tensor) -> None:
        super().__init__()
        self.block = block
        self.register_buffer("rope", rope.detach().clone(), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.block(tokens, rope=self.rope)


class PooledReadout(nn.Module):
    """The model's own pooled output, however it pools, and the summary."""

    def __init__(self, norm: nn.Module, model: Any) -> None:
        super().__init__()
        self.norm, self.model = norm, model

    def forward(self, rows: Tensor) -> Tensor:
        pooled = self.model.forward_head(self.norm(rows[:, SUMMARY_ROWS:]), pre_logits=True)
        return torch.cat([F.normalize(pooled.float()), rows[:, :SUMMARY_ROWS].flatten(1)], dim=1)


class Readout(nn.Module):
    def __init__(self, norm: nn.Module) -> None:
        super().__init__()
        self.norm = norm

    def forward(self, rows: Tensor) -> Tensor:
        class_token = F.normalize(self.norm(rows[:, SUMMARY_ROWS]).float())
        return torch.cat([class_token, rows[:, :SUMMARY_ROWS].flatten(1)], dim=1)


def centre_weights(side: int) -> Tensor:
    """[patches, 1], which sum to 1."""
    squares = torch.linspace(-1, 1, side).square()
    return (-(squares[:, None] + squares) / (2 * CENTRE_WIDTH**2)).flatten().softmax(0)[:, None]


def can_cut(model: Any) -> bool:
    """Whether it is one chain of blocks over square patches. Any other model is run whole."""
    return (
        type(model) in (VisionTransformer, VisionTransformerDistilled, Eva)
        and type(model.patch_embed) is PatchEmbed
        and not getattr(model, "rope_mixed", False)
    )


def is_read_by_class_token(model: Any) -> bool:
    plain = type(model) is VisionTransformer
    return plain and model.global_pool == "token" and isinstance(model.fc_norm, nn.Identity)


def default_size(model: Any) -> int:
    return min(224, PATCHES_A_SIDE * model.patch_embed.patch_size[0])


def cut(model: Any, size: int, *, by_class_token: bool) -> tuple[list[nn.Module], nn.Module]:
    """Take the model apart into blocks and a readout."""
    model.set_input_size(img_size=(size, size))
    blocks, norm = list(model.blocks), model.norm
    model.blocks, model.norm = nn.Sequential(), nn.Identity()
    if isinstance(model, Eva) and model.rope:
        rope = model.eval()._pos_embed(model.patch_embed(torch.zeros(1, 3, size, size)))[1]
        assert rope is not None
        blocks = [Rotary(block, rope) for block in blocks]
    if by_class_token and len(blocks) > 1 and type(blocks[-1]) is Block:
        blocks[-1] = ClassTokenOnly(blocks[-1])
    readout = Readout(norm) if by_class_token else PooledReadout(norm, deepcopy(model))
    # A model that averages its patches keeps its final norm for after that.
    final = model.fc_norm if isinstance(norm, nn.Identity) and not by_class_token else norm
    tap = max(1, len(blocks) * 3 // 4)
    summarise = Summarise(deepcopy(final), model.patch_embed.grid_size[0])
    blocks[tap - 1] = nn.Sequential(blocks[tap - 1], summarise)
    return [Tokenise(model), *blocks[:tap], *map(PastSummary, blocks[tap:])], readout
