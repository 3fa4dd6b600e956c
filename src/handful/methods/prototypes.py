"""Nearest class centroid (Snell et al., 2017)."""

from handful.heads import Head
from handful.task import Fitted, Method, Support


class Prototypes(Method):
    name = "prototypes"

    def fit(self, support: Support) -> Fitted:
        return Fitted(Head.nearest(support.centroids()))
