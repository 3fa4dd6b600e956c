import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import picture

from handful import HandfulError
from handful.benchmark import journal, runner
from handful.benchmark.bank import FeatureBank
from handful.benchmark.episodes import draw_episodes
from handful.benchmark.statistics import mean_and_ci95
from handful.data.labelled import LabelledPhotos
from handful.data.splits import read_split
from handful.heads import Head
from handful.methods.prototypes import Prototypes
from handful.nn.encoders.loading import load_encoder
from handful.task import Fitted

SMALL = ["--episodes", 6, "--queries", 3]


@pytest.fixture(scope="module")
def novel(data):
    return read_split(data, "test")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(ways=st.integers(2, 5), shots=st.integers(1, 6), seed=st.integers(0, 99))
def test_episodes_are_disjoint_pure_and_stable(novel, ways, shots, seed):
    episodes = draw_episodes(novel, 4, ways=ways, shots=shots, queries=6, seed=seed)
    for support, queries, answers in zip(*vars(episodes).values(), strict=True):
        assert len({*support.ravel(), *queries}) == ways * (shots + 6)
        classes = novel.labels[support[:, 0]]
        assert len(set(classes)) == ways and (classes == novel.labels[support].T).all()
        assert (novel.labels[queries] == classes[answers]).all()
    assert (np.diff(episodes.answers) < 0).any()
    longer = draw_episodes(novel, 9, ways=ways, shots=1, queries=6, seed=seed)
    assert (longer.queries[:4] == episodes.queries).all()


def test_unequal_query_counts_are_dirichlet_and_keep_the_support():
    labels = np.repeat(list("abcde"), 90).tolist()
    photos = LabelledPhotos.from_lists(
        [np.array([[(*divmod(n, 256), 0)]], "u1") for n in range(450)], labels
    )
    drawing = {"ways": 5, "shots": 5, "queries": 15, "seed": 0}
    equal = draw_episodes(photos, 400, **drawing)
    unequal = draw_episodes(photos, 400, dirichlet=2, **drawing)
    assert (unequal.support == equal.support).all()
    for support, queries, answers in zip(*vars(unequal).values(), strict=True):
        assert len({*support.ravel(), *queries}) == 100
        assert (photos.labels[queries] == photos.labels[support[answers, 0]]).all()
    shares = (unequal.answers[..., None] == range(5)).mean(axis=1)
    assert shares.var() == pytest.approx(0.2 * 0.8 / (5 * 2 + 1), rel=0.1)


def test_a_rare_share_that_a_class_cannot_fill_is_drawn_again():
    labels = np.repeat(list("abcde"), 45).tolist()
    photos = LabelledPhotos.from_lists([np.full((1, 1, 3), n, "u1") for n in range(225)], labels)
    episodes = draw_episodes(photos, 600, ways=5, shots=5, queries=15, seed=0, dirichlet=2)
    assert (episodes.answers[..., None] == range(5)).sum(axis=1).max() == 40
    for support, queries in zip(episodes.support_rows, episodes.queries, strict=True):
        assert len({*support, *queries}) == 100


def test_a_short_trial_embeds_only_its_own_photos(data, backbone, tmp_path, monkeypatch):
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path))
    protocol = runner.Protocol(episodes=2, ways=2, shots=(1,), queries=2)
    runner.benchmark(data, backbone, ["prototypes"], protocol)
    assert 6 <= len(list(tmp_path.glob("features/*"))) <= 12


@pytest.mark.parametrize(
    ("format", "sign"),
    [("text", "95% intervals"), ("markdown", "|:--"), ("latex", r"Accuracy, \%")],
)
def test_every_table_marks_the_transductive(cli, data, backbone, format, sign):
    methods = ["--method", "protonet", "--method", "tim", "--format", format]
    _, out, _ = cli("benchmark", data, "--backbone", backbone, *SMALL, *methods)
    assert sign in out and "tim (transductive)" in out and out.count("transductive") == 1


def test_csv_has_numbers_that_a_spreadsheet_can_add(cli, data, backbone):
    methods = ["--method", "protonet", "--method", "tim:steps=3,scale=5", "--format", "csv"]
    _, out, _ = cli("benchmark", data, "--backbone", backbone, *SMALL, *methods)
    first, second = csv.DictReader(out.splitlines())
    assert (first["transductive"], second["transductive"]) == ("False", "True")
    gain = float(second["accuracy"]) - float(first["accuracy"])
    assert float(second["gain"]) == pytest.approx(gain, abs=1e-3)


def test_the_interval_is_students():
    assert mean_and_ci95([0.1, 0.2, 0.3, 0.4]) == pytest.approx((25, 3.18245 * 12.90994 / 2), 1e-5)


def test_json_has_a_row_per_method_and_shot_count(cli, data, backbone):
    methods = ["--method", "prototypes", "--method", "tat:learning-rate=5"]
    status, out, _ = cli(
        "benchmark",
        data,
        "--backbone",
        backbone,
        *methods,
        "--shots",
        1,
        "--shots",
        2,
        *SMALL,
        "--json",
    )
    rows = json.loads(out)
    assert status == 0
    assert [(row["method"][:3], row["shots"], row["episodes"]) for row in rows] == [
        (method, shots, 6) for shots in (1, 2) for method in ("pro", "tat")
    ]
    assert (rows[2]["gain"], rows[2]["gain_ci95"]) == (0, 0)
    assert rows[3]["gain"] == pytest.approx(rows[3]["accuracy"] - rows[2]["accuracy"])
    assert rows[3]["seconds_per_episode"] > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ways", 6], "6 ways need 6 classes, but the split has 5"),
        (
            ["--shots", 5],
            "class 'kind09' has 12 distinct photos, but 5 shots and 15 queries need 20",
        ),
        ([*SMALL, "--dirichlet", 0.1], "too small for these unequal query counts"),
        ([*SMALL, "--method", "relationnet"], "needs a run of `handful pretrain --loss relation`"),
        ([*SMALL, "--plugin", "absent.py"], "the plugin absent.py is not a Python file"),
        (["--episodes", 1], "episodes is 1"),
        ([*SMALL, "--split", "train", "--method", "no-alignment"], "overlap with the base"),
    ],
)
def test_impossible_requests_get_one_line(cli, data, backbone, options, cause):
    status, out, err = cli("benchmark", data, "--backbone", backbone, *options)
    assert status and not out and cause in " ".join(err.split())


def test_a_killed_run_resumes_without_repeating_episodes(data, backbone, monkeypatch):
    protocol = runner.Protocol(episodes=40, queries=3, shots=(9,), memory=1)
    (unbroken,) = runner.benchmark(data, backbone, ["prototypes"], protocol)
    batches, fit = [], Prototypes.fit

    def fit_until_killed(self, support):
        batches.append(len(support.targets))
        if len(batches) == 3:
            batches[-1] = 0
            raise KeyboardInterrupt
        return fit(self, support)

    monkeypatch.setattr(Prototypes, "fit", fit_until_killed)
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(KeyboardInterrupt):
        runner.benchmark(data, backbone, ["prototypes"], protocol)
    (resumed,) = runner.benchmark(data, backbone, ["prototypes"], protocol)
    assert sum(batches) == 40
    assert replace(resumed, seconds_per_episode=0) == replace(unbroken, seconds_per_episode=0)


def test_the_cache_is_used_and_follows_content_and_weights(data, backbone, tmp_path, monkeypatch):
    shutil.copytree(data, tmp_path / "copy")

    def features(encoder):
        return FeatureBank(read_split(tmp_path / "copy", "test"), encoder).features()

    encoder = load_encoder(backbone)
    first = features(encoder)
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "embed", None)
        assert (features(encoder) == first).all()
    picture(3, 77).save(tmp_path / "copy/test/kind09/9-0.png")
    second = features(encoder)
    assert (second[0] != first[0]).any() and np.allclose(second[1:], first[1:], atol=1e-6)
    encoder.blocks[-1].norm.bias += 1
    assert not np.allclose(features(encoder), second)


def test_a_variant_of_a_method_gets_its_own_score(data, backbone):
    class Backwards(Prototypes):
        def fit(self, support):
            return Fitted(Head.nearest(support.centroids()[:, ::-1].astype(float)))

    protocol = runner.Protocol(episodes=4, ways=2, queries=3)
    right, wrong = runner.benchmark(str(data), backbone, ["prototypes", Backwards()], protocol)
    assert right.accuracy > 90 and wrong.accuracy == pytest.approx(100 - right.accuracy)


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (Head.nearest, r"must return Fitted\(head\)"),
        (Fitted, "a Head or a Scorer, not ndarray"),
        (lambda centres: Fitted(Head.nearest(centres[0])), r"weight as a NumPy array \[4, 3,"),
        (lambda centres: Fitted(Head.nearest(centres[:1])), r"not ndarray \[1, 3,"),
        (lambda centres: Fitted(Head.nearest(centres[:, :2])), r"not ndarray \[4, 2,"),
        (lambda centres: Fitted(Head(centres, centres[0, :, 0])), "a bias"),
    ],
)
def test_a_method_that_returns_the_wrong_thing_gets_no_figure(data, backbone, result, cause):
    class Slip(Prototypes):
        def fit(self, support):
            return result(support.centroids())

    with pytest.raises(HandfulError, match=cause):
        runner.benchmark(data, backbone, [Slip()], runner.Protocol(episodes=4, ways=3, queries=3))


def test_strays_from_the_base_go_whichever_methods_are_compared(cli, data, backbone, tmp_path):
    shutil.copytree(data, tmp_path / "data")
    shutil.copy(data / "test/kind09/9-0.png", tmp_path / "data/train/kind00")
    assert "Left out 1" in cli("benchmark", tmp_path / "data", "--backbone", backbone, *SMALL)[2]


def test_divergence_is_an_error_not_a_score(cli, data, backbone):
    method = ["--method", "tat:learning-rate=1e30"]
    status, out, err = cli("benchmark", data, "--backbone", backbone, *SMALL, *method)
    assert status == 1 and not out and "diverged" in err
