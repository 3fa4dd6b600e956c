"""Conv-4, with one thing changed."""

from torch import nn

from handful.nn.encoders.convnets import ConvBlock, Grid
from handful.research import register

INPUTS = (3, 64, 64, 64)


@register
class UsualOrder(nn.Sequential):
    """Normalises before it pools, as the authors' does."""

    name = "conv4-usual-order"

    def __init__(self):
        blocks = (
            [nn.Conv2d(inputs, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2)]
            for inputs in INPUTS
        )
        super().__init__(*(nn.Sequential(*layers) for layers in blocks), Grid(5))


@register
class Averaged(nn.Sequential):
    """Averages its last maps, as a ResNet does."""

    name = "conv4-averaged"

    def __init__(self):
        super().__init__(*map(ConvBlock, INPUTS), nn.AdaptiveAvgPool2d(1), nn.Flatten())
