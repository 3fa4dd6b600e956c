"""What is particular to each method."""

import numpy as np
import pytest
import torch

from handful import HandfulError
from handful.heads import unit
from handful.methods import parse_method
from handful.methods.discriminant import LENGTH_PENALTY, VIEW_WEIGHT
from handful.nn.methods.related import related_bases
from handful.nn.methods.span import Span, adam
from handful.task import Support


def clusters(counts, dimensions=40, views=1, noise=1.0, seed=0):
    """Features [V, S, D] around centres that do not depend on the seed, and their labels."""
    centres = np.random.default_rng(99).normal(size=(len(counts), dimensions))
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    photos = centres[labels] + noise * rng.normal(size=(len(labels), dimensions))
    features = photos + 0.3 * noise * rng.normal(size=(views, *photos.shape))
    return unit(features.astype(np.float32)), labels


def fit(method, features, labels):
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    return parse_method(method).fit(Support(features[None], targets[None])).head


def test_prototypes_choose_the_nearest_centroid():
    features, labels = clusters([1, 3, 5], noise=3)
    queries = clusters([30, 30, 30], noise=3, seed=1)[0]
    centroids = [features[0, labels == n].mean(axis=0) for n in range(3)]
    expected = [np.argmin([np.linalg.norm(q - c) for c in centroids]) for q in queries[0]]
    assert fit("prototypes", features, labels)(queries)[0].argmax(1).tolist() == expected


@pytest.mark.parametrize("dimensions", [8, 80])  # each side of the choice between two systems
def test_discriminant_is_its_formula(dimensions):
    features, labels = clusters([3, 3, 3], dimensions, views=3)
    photos = features.mean(axis=0).astype(float)
    centres = np.array([photos[labels == n].mean(axis=0) for n in range(3)])
    scatter = np.zeros((dimensions, dimensions))
    for row, label in enumerate(labels):
        scatter += np.outer(*[photos[row] - centres[label]] * 2)
        for view in features[:, row]:
            scatter += VIEW_WEIGHT**2 / 3 * np.outer(*[view - photos[row]] * 2)
    metric = np.linalg.inv(np.eye(dimensions) + scatter / (0.2 * scatter.trace() / len(labels)))
    query, origin = features[0, 0], centres.mean(axis=0)
    expected = []
    for offset in centres - origin:
        length = np.sqrt(offset @ metric @ offset)
        expected.append((query - origin) @ metric @ offset / length - LENGTH_PENALTY * length)
    found = fit("discriminant:views=3", features, labels)(query[None, None])[0, 0]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_large_class_does_not_swallow_a_class_of_one():
    head = fit("discriminant", *clusters([1, 176], 200, views=5))
    queries, labels = clusters([100, 100], 200, seed=1)
    right = head(queries)[0].argmax(axis=1) == labels
    assert right[:100].mean() > 0.8 and right[100:].mean() > 0.8


def test_dense_tat_is_the_papers_procedure():
    features, labels = clusters([3, 3, 3], 12, noise=2)
    support, queries = torch.tensor(features[0]), clusters([20, 20, 20], 12, noise=2, seed=1)[0]
    matrix = torch.eye(12, requires_grad=True)
    optimizer = torch.optim.Adam([matrix], 0.05, eps=1e-3)

    def distances(rows):
        centroids = (support @ matrix).view(3, 3, -1).mean(1)
        return ((rows @ matrix)[:, None] - centroids).norm(dim=-1)

    for _ in range(20):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(-15 * distances(support), torch.tensor(labels)).backward()
        optimizer.step()
    squares = distances(torch.tensor(queries[0])).square().detach().numpy()
    scores = fit("tat:dense=true,views=1,learning-rate=paper", features, labels)(queries)[0]
    np.testing.assert_allclose(scores - scores[:, :1], (squares[:, :1] - squares) / 2, atol=1e-3)


def test_training_in_the_span_equals_training_outside_it():
    features = torch.tensor(clusters([2, 2], 30)[0])
    wanted = torch.tensor([[[1.0, -1, 2, 0]]])

    def train(span):
        return span.expand(
            adam(
                span.coordinates[:, :1],
                lambda weight, _: (weight @ span.coordinates.mT - wanted).square().sum(),
                steps=30,
                learning_rate=0.01,
                epsilon=1e-8,
                shared_over=30,
            )
        )

    dense = train(Span(features, dense=True))
    assert not torch.allclose(dense, features[:, :1], atol=0.05)
    torch.testing.assert_close(train(Span(features)), dense, atol=2e-3, rtol=0)


def related(winners, labels, ways, per_class, pool="won"):
    found = related_bases(np.eye(ways)[winners], np.array(labels), per_class, pool)
    return [rows.tolist() for rows in found]


def test_novel_classes_take_their_best_free_bases_and_keep_the_photos_they_win():
    labels = [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert related([1, 1, 0, 0, 0, 1, 0, 1, 1], labels, 2, 1) == [[3, 4], [0, 1]]


def test_a_pool_of_classes_takes_lost_photos_too_and_favours_the_class_that_is_won_most():
    winners = [1] * 4 + [0] * 4 + [1] * 6 + [0] * 2 + [1] * 16  # half, a quarter, none and none
    first, _ = related(winners, np.repeat(range(4), 8), 2, 2, "classes")
    assert sorted(first)[:-1] == [*range(8)] and max(first) in range(8, 16)


def test_b_shrinks_to_fit_a_small_base():
    assert related([0, 0, 0, 1], [0, 0, 1, 1], 2, 10) == [[0, 1], [3]]


@pytest.mark.parametrize("pool", ["won", "classes"])
def test_no_pool_is_empty_even_with_fewer_bases_than_ways(pool):
    assert all(related([0, 0, 0, 0], [0, 0, 1, 1], 3, 10, pool))


def test_one_flag_gives_the_published_schedule():
    method = parse_method("centroid-alignment:bases=5", published=True)
    assert (method.blocks, method.steps, method.related, method.bases) == ("all", 150, 50, 5)
    assert (method.pool, method.keep, method.distance_scale) == ("won", 1, "raw")
    assert (*method.rates(shots=1), *method.rates(shots=5), method.alignment_rate) == (1e-3,) * 5


@pytest.mark.parametrize(
    ("settings", "shots", "rates"),
    [
        ("", 1, (2e-4, 1e-3)),
        ("", 5, (1e-3, 2e-4)),
        ("", 50, (1e-3, 2e-5)),
        ("learning-rate=0.1,head-rate=0.2", 1, (0.1, 0.2)),
    ],
)
def test_alignment_trusts_the_support_more_as_it_grows(settings, shots, rates):
    assert parse_method(f"centroid-alignment:{settings}").rates(shots) == pytest.approx(rates)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tatt", "unknown method 'tatt'"),
        ("tat:step=3", "unknown setting 'step'"),
        ("tat:steps=-1", "steps is -1"),
        ("tat:scale=nan", "scale is nan"),
        ("tat:steps", "name=value"),
    ],
)
def test_bad_settings_name_the_cause(text, cause):
    with pytest.raises(HandfulError, match=cause):
        parse_method(text)


def test_more_photos_of_one_class_do_not_lower_the_mean_recall():
    def mean_recall(counts):
        recalls = []
        for seed in range(20):
            head = fit("discriminant", *clusters(counts, 100, views=3, noise=3.5, seed=seed))
            queries, labels = clusters([100, 100], 100, noise=3.5, seed=99 + seed)
            recalls.append((head(queries)[0].argmax(axis=1) == labels).reshape(2, -1).mean(axis=1))
        return np.mean(recalls, axis=0)

    even, uneven = mean_recall([3, 3]), mean_recall([3, 120])
    assert uneven.mean() > even.mean() and uneven[0] > even[0] - 0.05


def test_a_scene_counts_once_in_its_class_however_many_frames_it_has():
    features, labels = clusters([3, 3], views=3)
    rows, weights = [0, 0, 0, 0, 1, 2, 3, 4, 5], np.float32([[0.25] * 4 + [1] * 5])
    burst = Support(
        features[:, rows][None], np.eye(2, dtype="f")[None, labels[rows]], weights=weights
    )
    found = parse_method("discriminant").fit(burst).head
    np.testing.assert_allclose(
        found(features[:1]), fit("discriminant", features, labels)(features[:1]), atol=1e-4
    )


def test_tim_is_plain_adam_on_its_formula():
    features, labels = clusters([2, 2, 2], noise=3)
    queries = clusters([6, 6, 6], noise=3, seed=1)[0]
    known, asked = torch.tensor(features[0]), torch.tensor(queries[0])
    weight = torch.stack([known[labels == n].mean(dim=0) for n in range(3)]).requires_grad_()
    optimizer = torch.optim.Adam([weight], 1e-3)

    def answer(photo):
        return (15 * torch.cosine_similarity(photo[None], weight)).softmax(dim=0)

    def entropy(shares):
        return -sum(share * share.log() for share in shares)

    for _ in range(5):
        wrong = -sum(answer(photo)[n].log() for photo, n in zip(known, labels, strict=True)) / 6
        answers = [answer(photo) for photo in asked]
        optimizer.zero_grad()
        (
            0.1 * wrong + 0.1 * sum(map(entropy, answers)) / 18 - entropy(sum(answers) / 18)
        ).backward()
        optimizer.step()
    expected = queries[0] @ unit(weight.detach().numpy()).T
    np.testing.assert_allclose(
        fit("tim:steps=5", features, labels)(queries)[0], expected, atol=1e-4
    )
