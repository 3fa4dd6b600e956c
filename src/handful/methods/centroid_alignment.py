"""Alignment by pulling related photos and class centroids together (section 4.2)."""

from typing import Literal

from torch import Tensor

from handful import losses
from handful.methods.alignment import Align, Alignment
from handful.methods.tuning import Tuning, descent


class CentroidAlignment(Alignment):
    name = "centroid-alignment"

    centroids: Literal["support", "related"] = "support"
    """Whose centroids the others are drawn to: the authors' program's choice, or their text's."""

    def aligner(self, tuning: Tuning, weight: Tensor) -> Align:
        update = descent(tuning.back.parameters(), self.learning_rate)

        def align(related: Tensor, related_targets: Tensor) -> None:
            drawn, anchors = (related, related_targets), (tuning.support_features(), tuning.targets)
            if self.centroids == "related":
                drawn, anchors = anchors, drawn
            update(losses.prototypical(*drawn, *anchors))

        return align
