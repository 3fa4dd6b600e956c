"""Alignment by pulling related photos and class centroids together (section 4.2)."""

from typing import ClassVar, Literal

import torch.nn.functional as F
from pydantic import PositiveFloat
from torch import Tensor

from handful.nn import losses
from handful.nn.methods.alignment import Alignment, AlignmentLoss
from handful.nn.methods.tuning import Tuning


class CentroidAlignment(Alignment):
    name = "centroid-alignment"

    centroids: Literal["support", "related"] = "support"
    """Whose centroids the others are drawn to: the authors' program's choice, or their text's."""
    distance_scale: PositiveFloat | Literal["raw"] = 8
    """Multiplies squared distances between unit features. The paper takes the `raw` features'."""

    published: ClassVar = Alignment.published | {"distance_scale": "raw"}

    def alignment_loss(self, tuning: Tuning, weight: Tensor) -> AlignmentLoss:
        scale = 1 if self.distance_scale == "raw" else self.distance_scale

        def loss(related: Tensor, related_targets: Tensor) -> Tensor:
            drawn = self._compared(related), related_targets
            anchors = self._compared(tuning.support_features()), tuning.targets
            if self.centroids == "related":
                drawn, anchors = anchors, drawn
            return losses.prototypical(*drawn, *anchors, scale)

        return loss

    def _compared(self, features: Tensor) -> Tensor:
        return features if self.distance_scale == "raw" else F.normalize(features)
