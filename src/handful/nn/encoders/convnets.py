"""The backbones of the few-shot literature: Conv-4 and ResNet-10, -12 and -18."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.errors import HandfulError
from handful.nn.devices import in_best_layout
from handful.nn.encoders.encoder import Encoder, Standardise
from handful.registry import Registry

PIXELS_IN_CACHE = 4 * 84 * 84
MIN_SIZE = 16

Parts: TypeAlias = tuple[list[nn.Module], nn.Module]
"""A network's blocks, and its readout."""

NETWORKS = Registry[Callable[[int], Parts]](
    "network",
    {
        name: f"nn.encoders.convnets:{name}"
        for name in ("conv4", "resnet10", "resnet12", "resnet18")
    },
)


class ConvBlock(nn.Module):
    """Convolve, pool, normalise, rectify. Pooling first leaves the rest a quarter of the work."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, 64, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(64)
        # The largest of four standardised values averages 1: start where the usual order does.
        nn.init.ones_(self.norm.bias)

    def forward(self, maps: Tensor) -> Tensor:
        # On a CPU the unpooled maps of a few images stay in cache; those of a batch do not.
        # Normalisation still sees the whole batch, so the result is the same.
        maps = in_best_layout(maps)
        chunks = math.ceil(maps[:, 0].numel() / PIXELS_IN_CACHE) if maps.is_cpu else 1
        pooled = torch.cat([F.max_pool2d(self.conv(chunk), 2) for chunk in maps.chunk(chunks)])
        return self.norm(pooled).relu_()


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, convolutions: int, stride: int = 1) -> None:
        super().__init__()
        layers = _normalised_conv(inputs, outputs, 3, stride)
        for _ in range(convolutions - 1):
            layers += [nn.ReLU(), *_normalised_conv(outputs, outputs, 3)]
        self.branch = nn.Sequential(*layers)
        projection = _normalised_conv(inputs, outputs, 1, stride) if inputs != outputs else []
        self.shortcut = nn.Sequential(*projection)

    def forward(self, maps: Tensor) -> Tensor:
        return F.relu(self.branch(maps) + self.shortcut(maps))


class Grid(nn.Module):
    """Flatten the maps on a grid of fixed side, so that smaller inputs give as many features."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, maps: Tensor) -> Tensor:
        if maps.shape[-1] != self.side:
            maps = F.interpolate(maps, self.side, mode="bilinear")
        return maps.flatten(1)


def conv4(size: int) -> Parts:
    return [ConvBlock(inputs) for inputs in (3, 64, 64, 64)], Grid(size // 16)


def resnet12(size: int) -> Parts:
    widths = pairwise([3, 64, 128, 256, 512])
    blocks = [nn.Sequential(ResidualBlock(*pair, 3), nn.MaxPool2d(2)) for pair in widths]
    return list(blocks), _average()


def resnet10(size: int) -> Parts:
    return _resnet(blocks_per_stage=1)


def resnet18(size: int) -> Parts:
    return _resnet(blocks_per_stage=2)


def _resnet(blocks_per_stage: int) -> Parts:
    stem = nn.Sequential(*_normalised_conv(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1))
    widths = [64] + [width for width in (64, 128, 256, 512) for _ in range(blocks_per_stage)]
    blocks = [ResidualBlock(ins, outs, 2, stride=outs // ins) for ins, outs in pairwise(widths)]
    return [stem, *blocks], _average()


def register_network(name: str, build: type[nn.Module]) -> None:
    def parts(size: int) -> Parts:
        network = build()
        if not isinstance(network, nn.Sequential) or build.forward is not nn.Sequential.forward:
            return [network], nn.Identity()
        layers = list(network)
        last = max(index for index, layer in enumerate(layers) if list(layer.parameters()))
        return layers[: last + 1], nn.Sequential(*layers[last + 1 :])

    NETWORKS.add(name, parts, build)


def convnet(name: str, size: int) -> Encoder:
    if size < MIN_SIZE:
        raise HandfulError(f"{name} needs images of at least {MIN_SIZE} pixels, not {size}")
    (first, *rest), readout = NETWORKS[name](size)
    return Encoder(name, size, [nn.Sequential(Standardise(), first), *rest], readout)


def _normalised_conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return [conv, nn.BatchNorm2d(outputs)]


def _average() -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
