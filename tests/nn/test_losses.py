"""Each loss against its formula, written as plain loops."""

import math

import pytest
import torch

from handful.nn import losses

SCALE, MARGIN = 3.0, 0.2


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def cosine(a, b):
    return dot(a, b) / math.sqrt(dot(a, a) * dot(b, b))


def mean_negative_log_probability(logit, features, weights, labels):
    total = 0
    for feature, label in zip(features, labels, strict=True):
        powers = [math.exp(logit(feature, w, n == label)) for n, w in enumerate(weights)]
        total -= math.log(powers[label] / sum(powers))
    return total / len(labels)


FORMULAS = {
    "softmax": ((), lambda h, w, _: SCALE * dot(h, w)),
    "cosmax": ((), lambda h, w, _: SCALE * cosine(h, w)),
    "arcmax": (
        (MARGIN,),
        lambda h, w, right: SCALE * math.cos(math.acos(cosine(h, w)) + MARGIN * right),
    ),
    "metric_softmax": ((), lambda h, w, _: -SCALE * math.dist(h, w)),
}
LABELS = [0, 1, 2, 0, 0, 1]
TARGETS = torch.eye(3, dtype=torch.float64)[LABELS]


def random(*shape, seed):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("name", FORMULAS)
def test_loss_is_its_formula_summed_over_episodes(name):
    extra, logit = FORMULAS[name]
    features, weight = random(2, 6, 4, seed=0), random(2, 3, 4, seed=1)
    expected = sum(
        mean_negative_log_probability(logit, h.tolist(), w.tolist(), LABELS)
        for h, w in zip(features, weight, strict=True)
    )
    loss = getattr(losses, name)(features, weight, TARGETS.expand(2, -1, -1), SCALE, *extra)
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("name", FORMULAS)
def test_padding_changes_nothing(name):
    loss, extra = getattr(losses, name), FORMULAS[name][0]
    features, weight = random(8, 4, seed=0), random(3, 4, seed=1)
    padded = torch.cat([TARGETS, torch.zeros(2, 3)])
    assert loss(features, weight, padded, SCALE, *extra).item() == pytest.approx(
        loss(features[:6], weight, TARGETS, SCALE, *extra).item()
    )


def test_prototypical_is_its_formula():
    related, support = random(6, 4, seed=0), random(6, 4, seed=1)
    centroids = [
        support[[row for row, label in enumerate(LABELS) if label == n]].mean(0).tolist()
        for n in range(3)
    ]
    expected = mean_negative_log_probability(
        lambda h, c, _: -(math.dist(h, c) ** 2), related.tolist(), centroids, LABELS
    )
    assert losses.prototypical(related, TARGETS, support, TARGETS).item() == pytest.approx(expected)


def test_wasserstein_falls_as_novel_scores_rise():
    related = torch.tensor([1.0, 3.0])
    assert losses.wasserstein(related, torch.tensor([0.0, 0.5, 1.0])) == 1.5
    assert losses.wasserstein(related, torch.tensor([2.0])) == 0


@pytest.mark.parametrize("name", ["arcmax", "metric_softmax"])
def test_gradient_is_finite_where_a_photo_is_its_own_centroid(name):
    features = random(3, 4, seed=0).float().requires_grad_()
    getattr(losses, name)(features, features, torch.eye(3), SCALE, *FORMULAS[name][0]).backward()
    assert features.grad.isfinite().all()
