"""What every method promises."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import handful
from handful.baselines.relationnet import RelationLoss
from handful.benchmark.bank import FeatureBank
from handful.benchmark.episodes import Episodes, draw_episodes
from handful.benchmark.scoring import score_in_batches, support_for
from handful.data.labelled import LabelledPhotos
from handful.data.splits import read_split
from handful.embedding.embedder import open_session
from handful.heads import unit
from handful.methods import METHODS, parse_method
from handful.model.exporting import exported_graph
from handful.nn.devices import best_device, on_device
from handful.nn.encoders.loading import load_encoder
from handful.nn.methods.tuning import descent
from handful.task import TuningMethod
from handful.training.recipes import Recipe


@pytest.fixture(params=list(METHODS))
def method(request):
    method = parse_method(request.param)
    return method.replace(steps=2) if isinstance(method, TuningMethod) else method


@pytest.fixture(scope="module")
def bank(data, backbone):
    """The untrained Conv-4 stays as it is, and RelationNet's comparator learns to read it."""
    encoder, photos = load_encoder(backbone), read_split(data, "train")
    torch.manual_seed(0)
    objective = RelationLoss(encoder, 6, Recipe(batch_size=60)).to(best_device())
    features = on_device(FeatureBank(photos, encoder).features())
    update = descent(objective.comparator.parameters(), 3e-3)
    for epoch in range(60):
        ((rows,),) = objective.draw_batches(photos, 1, epoch)
        update(objective.loss(features[rows], objective.targets(features[rows])))
    encoder.learnt = objective.learnt()
    return FeatureBank(read_split(data, "test"), encoder)


@pytest.fixture(scope="module")
def base(data, bank):
    return FeatureBank(read_split(data, "train"), bank.encoder)


@pytest.fixture(scope="module")
def episodes(bank):
    return draw_episodes(bank.photos, 3, ways=3, shots=2, queries=4, seed=0)


def scores(method, episodes, bank, base):
    return np.concatenate([each.scores for each in score_in_batches(method, episodes, bank, base)])


def test_learns_easy_classes(method, episodes, bank, base):
    assert episodes.accuracy(scores(method, episodes, bank, base)).mean() > 0.85


def test_batched_equals_one_at_a_time(method, episodes, bank, base):
    queries = bank.features(episodes.queries)
    together = method.fit(support_for(method, episodes, bank, base)).head(queries)
    for index in range(len(episodes)):
        alone = method.fit(support_for(method, episodes[index : index + 1], bank, base)).head
        np.testing.assert_allclose(alone(queries[[index]])[0], together[index], atol=2e-3)


def test_only_a_transductive_answer_depends_on_the_other_queries(method, episodes, bank, base):
    fewer = Episodes(episodes.support, episodes.queries[:, ::4], episodes.answers[:, ::4])
    apart, together = (scores(method, each, bank, base) for each in (fewer, episodes))
    assert np.allclose(apart, together[:, ::4], atol=1e-4) != method.transductive


@pytest.mark.parametrize("name", ["softmax", "cosmax", "arcmax", "metric-softmax"])
@pytest.mark.parametrize("dense", [False, True])
def test_a_head_learns_from_a_random_start(name, dense, episodes, bank):
    method = parse_method(f"{name}:start=random,dense={dense}")
    assert episodes.accuracy(scores(method, episodes, bank, None)).mean() > 0.85


def test_padding_counts_for_nothing(method, episodes, bank, base):
    support = support_for(method, episodes[:1], bank, base)
    targets, queries = support.targets.copy(), bank.features(episodes.queries[:1])
    targets[:, -1] = 0
    shorter = replace(support, features=support.features[:, :, :-1], targets=targets[:, :-1])
    np.testing.assert_allclose(
        method.fit(replace(support, targets=targets)).head(queries),
        method.fit(shorter).head(queries),
        atol=2e-3,
    )


def test_noise_scores_at_chance(method, bank, base):
    noise = np.random.default_rng(0).integers(256, size=(240, 32, 32, 3), dtype=np.uint8)
    photos = LabelledPhotos.from_lists(list(noise), ["a", "b", "c"] * 80)
    episodes = draw_episodes(photos, 8, ways=3, shots=2, queries=40, seed=0)
    found = scores(method, episodes, FeatureBank(photos, bank.encoder), base)
    assert episodes.accuracy(found).mean() == pytest.approx(1 / 3, abs=0.07)


def test_the_shared_encoder_is_unchanged(method, episodes, bank, base):
    before = bank.encoder.fingerprint()
    whole = method.replace(blocks="all") if isinstance(method, TuningMethod) else method
    fitted = whole.fit(support_for(whole, episodes[:1], bank, base))
    assert bank.encoder.fingerprint() == before
    assert not any(module.training for module in bank.encoder.modules())
    assert [tail.fingerprint() != before for tail in fitted.tails] == [True] * (whole is not method)


def test_alignment_keeps_its_share_of_the_tuning(episodes, bank, base):
    def fit(text):
        method = parse_method(text)
        return method.fit(support_for(method, episodes[:1], bank, base))

    none, part, whole = (fit(f"centroid-alignment:steps=2,keep={keep}") for keep in (0, 0.25, 1))
    np.testing.assert_allclose(none.head.weight, unit(fit("prototypes").head.weight), atol=1e-3)
    start, tuned = bank.encoder.tail(1).state_dict(), whole.tails[0].state_dict()
    for name, kept in part.tails[0].state_dict().items():
        if kept.is_floating_point():
            assert not tuned[name].equal(start[name])
            torch.testing.assert_close(kept, 0.75 * start[name] + 0.25 * tuned[name])


def test_one_shot_gives_finite_scores(method, bank, base):
    episodes = draw_episodes(bank.photos, 2, ways=3, shots=1, queries=2, seed=0)
    assert np.isfinite(scores(method, episodes, bank, base)).all()


def test_its_text_parses_back(method):
    assert parse_method(str(method)) == method
    published = parse_method(method.name, published=True)
    assert parse_method(str(published)) == published


def test_saved_and_exported_models_give_the_same_answers(
    method, photos, new_photos, data, backbone, tmp_path
):
    if method.transductive or not method.deployable:
        with pytest.raises(handful.HandfulError, match="makes no model"):
            handful.fit(photos, method=method, backbone=backbone)
        return
    base = data if isinstance(method, TuningMethod) and method.base != "none" else None
    model = handful.fit(photos, method=method, backbone=backbone, base=base)
    handful.save(model, tmp_path / "model")
    answers = model.predict(new_photos)
    assert handful.load(tmp_path / "model").predict(new_photos) == answers
    assert np.mean([each.best_guess in each.path for each in answers]) > 0.9
    assert sorted(model.related) == (list(model.classes) if base else [])

    session = open_session(exported_graph(model))
    for answer in answers:
        probabilities, known = session.run(None, {"image": np.asarray(Image.open(answer.path))})
        np.testing.assert_allclose(probabilities, list(answer.probabilities.values()), atol=1e-4)
        assert known == (answer.status == "ok")
