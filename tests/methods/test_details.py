"""The choice of details and the weight of names, on drawn features."""

import numpy as np
import pytest

from handful.heads import unit
from handful.methods.details import Details
from handful.methods.discriminant import Variation
from handful.task import Support

SUMMARY, DETAILS, WAYS = 20, 2000, 4


def drawn(seed, shots, signal, columns):
    """Noise, in which each class raises one feature from `columns` on."""
    labels = np.arange(WAYS).repeat(shots)
    features = np.random.default_rng(seed).normal(size=(3, len(labels), SUMMARY + DETAILS))
    features[1:] = features[0] + 0.5 * features[1:]
    features[:, np.arange(len(labels)), columns + labels] += signal
    return features.astype(np.float32), labels


def support_of(features, labels, **more):
    targets = np.eye(WAYS, dtype=np.float32)[None, labels]
    return Support(features[None], targets, details=DETAILS, **more)


def accuracy(method, support, queries, labels):
    return np.mean(method.fit(support).head(queries[:1])[0].argmax(axis=1) == labels)


def test_a_few_telling_details_are_found_among_thousands():
    support, test = support_of(*drawn(0, 5, 7, 500)), drawn(1, 50, 7, 500)
    assert accuracy(Details(), support, *test) > 0.95
    assert accuracy(Details(detail_weight=0), support, *test) < 0.4


def test_variances_are_those_of_a_plain_loop():
    features, labels = drawn(0, 3, 1, 0)
    total = np.zeros(features.shape[2])
    for row, label in enumerate(labels):
        for view in features[:, row]:
            total += (view - features[:, labels == label].mean(axis=(0, 1))) ** 2
    found = Variation.of(support_of(features, labels), 0).variances()
    assert found == pytest.approx(total / features[..., 0].size, rel=1e-4)


def test_a_held_out_photo_teaches_nothing_through_its_views():
    features, labels = drawn(0, 4, 3, 500)
    viewed, kept = np.arange(0, 16, 2), np.arange(16) % 4 > 0

    def head(features):
        support = support_of(features[:1], labels, viewed=(viewed, features[:, viewed]))
        return Details().fit(support.only(kept)).head

    changed = np.where(kept[:, None], features, 9 * features[::-1])
    assert np.array_equal(head(features).weight, head(changed).weight)


@pytest.mark.parametrize("seed", range(3))
def test_names_count_only_if_they_fit_the_photos(seed):
    (features, labels), test = drawn(seed, 2, 3.5, 0), drawn(9, 100, 3.5, 0)
    right = np.eye(WAYS, SUMMARY + DETAILS, dtype=np.float32)
    plain = Details().fit(support_of(features, labels)).head
    swapped = Details().fit(support_of(features, labels, names=np.roll(right, 1, axis=0))).head
    assert np.array_equal(swapped.weight, plain.weight)
    named = accuracy(Details(), support_of(features, labels, names=unit(right)), *test)
    assert named > 0.1 + accuracy(Details(), support_of(features, labels), *test)
