"""Tune the last blocks on views of the support, then fit the default head on what they give."""

from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from handful import losses
from handful.devices import on_device
from handful.heads import Head, unit
from handful.methods.discriminant import Discriminant
from handful.methods.related import related_bases
from handful.methods.tuning import Plan, Tuning, TuningMethod, descent
from handful.task import Support


class FineTune(TuningMethod):
    name = "fine-tune"
    augmentation = Discriminant.augmentation

    blocks: PositiveInt | Literal["all"] = 4
    steps: NonNegativeInt = 20
    learning_rate: PositiveFloat = 8e-5
    batch_size: PositiveInt = 16
    views: PositiveInt = 5
    scale: PositiveFloat = 10
    bases: PositiveInt = 2
    design: str = "centroid"

    def prepare(self, tuning: Tuning) -> Plan:
        back, base, rng = tuning.back, tuning.base, tuning.rng
        centres = tuning.support.centroids()[0]
        origin = centres.mean(axis=0)
        labels = tuning.support.targets[0].argmax(axis=1)
        chances = 1 / np.bincount(labels)[labels] / len(centres)
        ways = len(centres)
        if base and self.design != "none":
            head = Discriminant().fit(tuning.support).head
            tuning.related = related_bases(head(base.features())[0], base.photos.labels, self.bases)
            pool = np.concatenate(tuning.related)
            owners = np.repeat(np.arange(ways), [len(rows) for rows in tuning.related])
            if self.design == "classes":
                used = np.unique(base.photos.labels[pool])
                pool = np.concatenate([base.photos.rows[c] for c in used])
                owners = ways + np.searchsorted(used, base.photos.labels[pool])
                centres = np.concatenate(
                    [centres, [base.features()[base.photos.rows[c]].mean(0) for c in used]]
                )
        weight, shift = on_device(unit(centres - origin)), on_device(origin)
        update = descent(back.parameters(), self.learning_rate, self.steps)

        def classify(inputs, y, n):
            features = F.normalize(back(on_device(inputs))) - shift
            return losses.cosmax(features, weight[:n], torch.eye(n)[y], self.scale)

        def step() -> None:
            chosen = rng.choice(len(labels), self.batch_size, p=chances)
            views = rng.integers(self.views, size=len(chosen))
            inputs = tuning.bank.activations(
                tuning.rows[chosen], self.depth, views, self.augmentation
            )
            loss = classify(inputs, labels[chosen], len(weight))
            if tuning.related:
                k = rng.choice(len(pool), self.batch_size // 2)
                loss = loss + 0.5 * classify(
                    base.activations(pool[k], self.depth), owners[k], len(weight)
                )
            update(loss)

        def final_head() -> Head:
            views = [
                tuning.bank.tuned_features(back, tuning.rows, view, self.augmentation)
                for view in range(self.views)
            ]
            return Discriminant().fit(Support(np.stack(views)[None], tuning.support.targets)).head

        return Plan(step, final_head)
