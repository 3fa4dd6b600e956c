"""Ordinary slips and edits in a researcher's own parts must not give a wrong figure."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch import nn

from handful import HandfulError
from handful.nn.embedder import TorchEmbedder
from handful.nn.encoders.loading import load_encoder, new_encoder
from handful.own_code import code_fingerprint
from handful.research import (
    Fitted,
    Head,
    Method,
    Protocol,
    Recipe,
    Scorer,
    benchmark,
    pretrain,
    register,
    table,
    unit,
)

FEW = Protocol(episodes=4, ways=3, queries=3)
TINY = Recipe(size=32, epochs=1, batch_size=24, val_episodes=2)
PARTS = """
import torch.nn.functional as F
from torch import nn
from handful.research import Classification

SMOOTHING = 0.1

def pool(maps):
    return maps.mean((2, 3))

class Edited(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 4, 4)

    def forward(self, images):
        return pool(self.conv(images))

class Smooth(Classification):
    def loss(self, features, targets):
        return F.cross_entropy(features @ self.weight.T, targets, label_smoothing=SMOOTHING)
"""


def define(old="", new=""):
    """As a notebook does, with no file."""
    exec(PARTS.replace(old, new), found := {"__name__": "notebook"})
    return register(found["Edited"]), register(found["Smooth"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("0.1", "0.9", "loss_code"), ("maps.mean", "maps.amax", "network_code")],
)
def test_the_run_of_an_edited_part_is_not_taken_for_the_new_one(data, tmp_path, old, new, cause):
    recipe = TINY.replace(backbone="edited", loss="smooth")
    define()
    first = pretrain(data, tmp_path, recipe)
    define("SMOOTHING = ", "# a remark changes nothing\nUNUSED = 1\nSMOOTHING = ")
    assert pretrain(data, tmp_path, recipe).epochs == first.epochs
    define(old, new)
    with pytest.raises(HandfulError, match=rf"other settings \({cause}\)"):
        pretrain(data, tmp_path, recipe)


def test_each_part_has_a_fingerprint_of_its_own():
    network, loss = map(code_fingerprint, define())
    same_network, other_loss = map(code_fingerprint, define("0.1", "0.2"))
    assert network == same_network and loss != other_loss


def test_an_edited_network_does_not_get_its_old_features(data, tmp_path):
    define()
    pretrain(data, tmp_path, TINY.replace(backbone="edited"))
    before = TorchEmbedder(load_encoder(tmp_path)).fingerprint
    assert TorchEmbedder(load_encoder(tmp_path)).fingerprint == before
    define("maps.mean", "maps.amax")
    assert TorchEmbedder(load_encoder(tmp_path)).fingerprint != before
    define("3, 8", "3, 9")
    with pytest.raises(HandfulError, match="does not fit edited"):
        load_encoder(tmp_path)


@register
class Plain(nn.Sequential):
    """It shares layers, freezes one, and has more features for a larger picture."""

    def __init__(self):
        pool, frozen = nn.MaxPool2d(2), nn.Conv2d(3, 4, 1).requires_grad_(False)
        super().__init__(frozen, pool, nn.Conv2d(4, 4, 1), pool, nn.Flatten())


def test_an_ordinary_sequential_trains_as_it_was_written(data, tmp_path):
    assert new_encoder("plain", 64).dimensions() == Plain()(torch.zeros(1, 3, 64, 64)).shape[1]
    run = pretrain(data, tmp_path, TINY.replace(backbone="plain", size=64, epochs=2))
    assert [epoch.size for epoch in run.epochs] == [64, 64]


def test_a_folder_does_not_stand_in_for_the_network_of_its_name(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = pretrain(data, "conv4", TINY)
    assert pretrain(data, "conv4", TINY).epochs == first.epochs
    fresh = pretrain(data, "fresh", TINY.replace(size=48)).settings
    further = pretrain(data, "further", TINY.replace(backbone="conv4/")).settings
    assert fresh["size"] == 48 and not fresh["start"] and further["start"]


@dataclass(frozen=True)
class LessTheirMean(Scorer):
    centroids: np.ndarray

    def __call__(self, features):
        return (features - features.mean(axis=1, keepdims=True)) @ self.centroids.mT


class Secretive(Method):
    def fit(self, support):
        return Fitted(LessTheirMean(support.centroids()))


class Mixing(Method):
    def fit(self, support):
        centroids = support.centroids()
        return Fitted(Head.unbiased(unit(centroids - 0.9 * centroids.mean(axis=0))))


@pytest.mark.parametrize(
    ("method", "cause"), [(Secretive(), "transductive = True"), (Mixing(), "mixes the episodes")]
)
def test_a_method_that_sees_more_than_it_should_gets_no_figure(data, backbone, method, cause):
    with pytest.raises(HandfulError, match=cause):
        benchmark(data, backbone, [method], FEW)


def test_a_method_may_be_random_or_openly_transductive(data, backbone):
    rng = np.random.default_rng(0)

    class Noisy(Method):
        def fit(self, support):
            centroids = support.centroids()
            return Fitted(Head.nearest(centroids + rng.normal(size=centroids.shape)))

    class Open(Secretive):
        transductive = True

    results = benchmark(data, backbone, [Noisy(), Open()], FEW)
    assert [each.transductive for each in results] == [False, True]


def test_a_method_cannot_change_the_base_for_the_next(data, backbone):
    class Centring(Method):
        base = "required"

        def fit(self, support):
            support.base.features[:] -= support.base.features.mean(axis=0)

    with pytest.raises(ValueError, match="read-only"):
        benchmark(data, backbone, [Centring()], FEW)


def test_a_table_of_two_benchmarks_pairs_no_row_across_them(data, backbone):
    results = benchmark(data, backbone, ["prototypes", "protonet"], FEW)
    rows = table(results + results, timed=False).splitlines()[2:]
    assert ["+0.00" in row for row in rows] == [False, True, False, True]


@pytest.mark.parametrize("methods", ["tim", [Secretive]])
def test_methods_that_are_not_a_list_of_instances_are_named_as_the_cause(data, backbone, methods):
    with pytest.raises(HandfulError, match="a list of names or instances"):
        benchmark(data, backbone, methods, FEW)


@pytest.mark.filterwarnings("ignore:Field name")
def test_a_name_with_a_type_is_refused():
    class Typed(Secretive):
        name: str = "mine"

    with pytest.raises(HandfulError, match="give Typed's name no type"):
        register(Typed)
