"""The features of a split's photos, each fetched the first time that an episode draws it."""

from collections.abc import Sequence

import numpy as np

from handful.data.augmentation import ORIGINAL, View
from handful.data.labelled import LabelledPhotos
from handful.embedding.embedder import Embedder
from handful.embedding.store import features_of
from handful.heads import Floats, Indices, Mask
from handful.nn.activations import Activations
from handful.nn.embedder import TorchEmbedder
from handful.nn.encoders.encoder import Encoder


class FeatureBank:
    def __init__(
        self, photos: LabelledPhotos, encoder: Encoder, embedder: Embedder | None = None
    ) -> None:
        """`embedder` gives the frozen features, if they are not to be the encoder's own."""
        self.photos, self.encoder = photos, encoder
        self.embedder = embedder or TorchEmbedder(encoder)
        self.activations = Activations(photos.examples, encoder)
        self._features: dict[View, Floats] = {}
        self._known: dict[View, Mask] = {}

    def features(self, rows: Indices | None = None, view: View = ORIGINAL) -> Floats:
        """Unit-length features [*rows.shape, D] of one view of some photos, or of them all."""
        self.fetch(np.arange(len(self.photos)) if rows is None else rows, [view])
        if rows is not None:
            return self._features[view].take(rows, axis=0)
        shared = self._features[view].view()
        shared.flags.writeable = False  # or one method could change the next one's
        return shared

    def fetch(self, rows: Indices, views: Sequence[View]) -> None:
        """Fetch several views at once, so that each photo is decoded once."""
        known = [self._known.setdefault(view, np.zeros(len(self.photos), bool)) for view in views]
        missing = np.unique(rows[~np.all([each[rows] for each in known], axis=0)])
        if not len(missing):
            return
        fresh = features_of([self.photos.examples[row] for row in missing], self.embedder, views)
        for view, features in zip(views, fresh, strict=True):
            if view not in self._features:
                self._features[view] = np.zeros((len(self.photos), fresh.shape[-1]), np.float32)
            self._features[view][missing], self._known[view][missing] = features, True
