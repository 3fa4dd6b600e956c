"""MatchingNet (Vinyals et al., 2016): support photos vote by their cosine with a query.

It has no "full context embedding", the optional LSTM over the support set.
"""

import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from handful.heads import Attention
from handful.nn import losses
from handful.task import Fitted, Method, Support
from handful.training.objective import Episodic


class MatchingLoss(Episodic):
    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        (support, queries), (known, asked) = features.chunk(2), targets.chunk(2)
        attention = F.softmax(self.recipe.scale * losses.cosines(queries, support), dim=1)
        return losses.cross_entropy((attention @ known + 1e-12).log(), asked)


class MatchingNet(Method):
    name = "matchingnet"

    scale: float = Field(default=20, gt=0, le=80)
    """Multiplies the cosines. Its exponential must fit in a float."""

    def fit(self, support: Support) -> Fitted:
        votes = support.weighted_targets
        shares = votes / votes.sum(axis=1, keepdims=True)  # a large class has no more say
        return Fitted(Attention(self.scale * support.features[:, 0], shares))
