"""RelationNet (Sung et al., 2018): a second network compares a query's maps with each class's.

It is trained with cross-entropy, as by Chen et al. (2019), and on Conv-4's last, pooled maps.
"""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.errors import HandfulError
from handful.heads import Floats, Scorer
from handful.nn import losses
from handful.nn.devices import best_device, on_device
from handful.nn.encoders.encoder import Encoder
from handful.task import Fitted, Method, Support
from handful.training.objective import Episodic
from handful.training.recipes import Recipe

CHANNELS = 64


class Comparator(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.side = math.isqrt(dimensions // CHANNELS)
        layers: list[nn.Module] = []
        for inputs in (2 * CHANNELS, CHANNELS):
            layers += [nn.Conv2d(inputs, CHANNELS, 3, padding=1, bias=False)]
            layers += [nn.BatchNorm2d(CHANNELS), nn.ReLU(), nn.MaxPool2d(2, ceil_mode=True)]
        pooled = CHANNELS * math.ceil(self.side / 4) ** 2
        self.layers = nn.Sequential(
            *layers, nn.Flatten(), nn.Linear(pooled, 8), nn.ReLU(), nn.Linear(8, 1)
        )

    def forward(self, queries: Tensor, centroids: Tensor) -> Tensor:
        """Scores [Q, N], of unit-length queries [Q, D] against centroids [N, D]."""
        pairs = torch.cat(torch.broadcast_tensors(queries[:, None], centroids[None]), dim=-1)
        maps = pairs.view(-1, 2 * CHANNELS, self.side, self.side) * queries.shape[1] ** 0.5
        return self.layers(maps).view(len(queries), -1)


class RelationLoss(Episodic):
    def __init__(self, encoder: Encoder, classes: int, recipe: Recipe) -> None:
        if encoder.name != "conv4":
            raise HandfulError("the relation loss compares feature maps, which only conv4 keeps")
        super().__init__(encoder, classes, recipe)
        self.comparator = Comparator(self.dimensions)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        (support, queries), (known, asked) = F.normalize(features).chunk(2), targets.chunk(2)
        # A random number of shots, so that one comparator serves every shot count.
        shots = int(torch.randint(self.shots, ())) + 1
        kept = torch.arange(len(known), device=known.device) % self.shots < shots
        centroids = F.normalize(losses.centroids(support, known * kept[:, None]))
        return losses.cross_entropy(self.comparator(queries, centroids), asked)

    def learnt(self) -> dict[str, Tensor]:
        return self.comparator.state_dict()


@dataclass(frozen=True)
class Relations(Scorer):
    centroids: Floats
    """[E, N, D]"""
    comparator: Comparator

    @torch.inference_mode()
    def __call__(self, features: Floats) -> Floats:
        centroids = F.normalize(on_device(self.centroids), dim=-1)
        return torch.stack(list(map(self.comparator, on_device(features), centroids))).cpu().numpy()


class RelationNet(Method):
    name = "relationnet"
    deployable = False

    def fit(self, support: Support) -> Fitted:
        assert support.images
        comparator = Comparator(support.features.shape[-1])
        if support.images.learnt.keys() != comparator.state_dict().keys():
            raise HandfulError("relationnet needs a run of `handful pretrain --loss relation`")
        comparator.load_state_dict(support.images.learnt)
        return Fitted(Relations(support.centroids(), comparator.eval().to(best_device())))
