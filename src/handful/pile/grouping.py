"""Groups of like photos, found without labels."""

import warnings

import numpy as np

from handful.heads import Floats, Indices, unit

DIMENSIONS = 32


def like_groups(features: Floats, count: int) -> list[Indices]:
    """The rows of up to `count` groups: the largest first, and each from its most typical photo."""
    from sklearn.cluster import KMeans  # slow to import

    if len(features) < 2:
        return [np.arange(len(features))] if len(features) else []
    points = main_directions(features)
    with warnings.catch_warnings(action="ignore"):  # copies can leave it fewer groups than asked
        clusters = KMeans(min(count, len(points)), n_init=3, random_state=0).fit(points)
    distances = np.linalg.norm(points - clusters.cluster_centers_[clusters.labels_], axis=1)
    order = np.argsort(distances, kind="stable")
    groups = (order[clusters.labels_[order] == each] for each in np.unique(clusters.labels_))
    return sorted(groups, key=len, reverse=True)


def main_directions(features: Floats) -> Floats:
    """Unit vectors in the few directions in which these photos differ most."""
    from sklearn.utils.extmath import randomized_svd

    left, values, _ = randomized_svd(features - features.mean(axis=0), DIMENSIONS, random_state=0)
    return unit(left * values)
