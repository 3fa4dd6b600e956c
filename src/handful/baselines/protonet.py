"""ProtoNet (Snell et al., 2017): the nearest class centroid, in training as in testing."""

import torch.nn.functional as F
from torch import Tensor

from handful.methods.prototypes import Prototypes
from handful.nn import losses
from handful.training.objective import Episodic


class PrototypicalLoss(Episodic):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        (support, queries), (known, asked) = F.normalize(features).chunk(2), targets.chunk(2)
        return losses.prototypical(queries, asked, support, known, self.recipe.scale)


class ProtoNet(Prototypes):
    name = "protonet"
