"""The default method: the whole picture, the details that tell the classes apart, and names."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from handful.heads import Floats, Head, Indices
from handful.methods.discriminant import Discriminant, Variation
from handful.task import Support

# benchmarks/constants.py shows what each of these is worth.
KEPT_DETAILS = 700
SELECTIVITY = 0.75  # a detail counts as this power of how well it separates the classes
VARIANCE_FLOOR = 0.3  # of the mean, so that no detail seems steady by chance
HALF_TRUST = 1.5  # scenes a class, at which details get half of their weight
NAME_DOUBT = 2  # photos that the names are taken to get right by chance only


class Details(Discriminant):
    """`discriminant` on the whole picture, and on the few details that differ between classes.

    Every weight is found from the photos that it is given, so that cross-validation, which gives
    it fewer, accounts for all of its choices.
    """

    name = "details"
    reads_details = True
    viewed_per_class = 10

    shrinkage: PositiveFloat = 0.05
    detail_weight: NonNegativeFloat = 0.9
    """Beside the whole picture's 1, once there are many photos to choose the details by."""
    name_weight: NonNegativeFloat = 0.8
    """With one photo a class, if the names alone get every photo right."""

    def separate(self, seen: Variation, support: Support) -> Head:
        columns, scales = telling_features(seen, support.details, self.detail_weight)
        found = super().separate(seen.rescaled(columns, scales), support)
        weight = np.zeros_like(seen.centres[None])
        weight[..., columns] = found.weight * scales
        head = Head(weight, found.bias)
        if support.names is None:
            return head
        return with_names(head, seen, support.names, self.name_weight)


def telling_features(seen: Variation, details: int, weight: float) -> tuple[Indices, Floats]:
    """The columns to keep and their scales: all of the summary, and the best of the details."""
    summary = seen.centres.shape[1] - details
    if not details or not weight:
        return np.arange(summary), np.ones(summary, np.float32)
    variances = seen.variances() + 1e-12
    within = variances[summary:] + VARIANCE_FLOOR * variances[summary:].mean()
    separation = seen.centres[:, summary:].var(axis=0) / within + 1e-12
    kept = np.sort(np.argsort(-separation)[:KEPT_DETAILS])
    scales = (separation[kept] / separation.max()) ** SELECTIVITY / np.sqrt(within[kept])

    weight *= seen.shots / (seen.shots + HALF_TRUST)
    scales *= weight * np.sqrt(variances[:summary].sum() / (scales**2 @ variances[summary + kept]))
    return np.r_[:summary, summary + kept], np.concatenate([np.ones(summary, np.float32), scales])


def with_names(head: Head, seen: Variation, names: Floats, weight: float) -> Head:
    """Add what the names [N, D] say, as far as they alone classify the photos.

    Nothing has been fitted to the names, so every photo is a fair test of them, even the only one.
    """
    origin, ways, sizes = seen.centres.mean(axis=0), len(names), seen.sizes
    names = names - names.mean(axis=0)
    scores = seen.residuals @ names.T + ((seen.centres - origin) @ names.T)[seen.labels]
    right = scores.argmax(axis=1) == seen.labels
    recall = np.mean(np.bincount(seen.labels, seen.weights * right) / sizes)
    scenes = ways * seen.shots
    skill = (recall - 1 / ways) / (1 - 1 / ways) * scenes / (scenes + NAME_DOUBT)

    own = head(seen.centres[None])[0]
    lead = np.mean(own.diagonal() - own.mean(axis=1))
    # The cube all but silences names that are only a little better than chance.
    share = weight * max(skill, 0) ** 3 / seen.shots**0.5
    added = float(share * lead / max(scores.std(), 1e-9)) * names
    return Head(head.weight + added, head.bias - added @ origin)
