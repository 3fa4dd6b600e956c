"""Heads that are not linear, several networks under one head, and the model's own methods."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import handful
from handful.heads import Scorer
from handful.model.tables import COLUMNS
from handful.nn.encoders.loading import new_encoder, write_encoder
from handful.task import Fitted, Method


@dataclass(frozen=True)
class Cubed(Scorer, kind="cubed"):
    weight: np.ndarray
    onnx = "once = MatMul(weight, embedding)  twice = Mul(once, once)  scores = Mul(twice, once)"

    def __call__(self, features):
        return (features @ self.weight.mT) ** 3


class CubedCosine(Method):
    def fit(self, support):
        return Fitted(Cubed(support.centroids()))


def test_a_head_that_is_not_linear_saves_loads_and_exports(photos, new_photos, backbone, tmp_path):
    model = handful.fit(photos, backbone=backbone, method=CubedCosine())
    model.save(tmp_path / "model")
    loaded = handful.load(tmp_path / "model")
    assert isinstance(loaded.head, Cubed) and loaded.predict(new_photos) == model.predict(
        new_photos
    )
    loaded.export(tmp_path / "model.onnx")  # which checks that the two agree


def test_several_networks_feed_one_head(model, photos, new_photos, backbone, tmp_path):
    write_encoder(new_encoder("conv4", 16), tmp_path / "second")
    both = handful.fit(photos, backbone=[backbone, tmp_path / "second"])
    first, joined = model.embed(new_photos), both.embed(new_photos)
    assert joined.shape == (12, first.shape[1] + 64)
    np.testing.assert_allclose(joined[:, : first.shape[1]], first / 2**0.5, atol=1e-5)
    assert handful.evaluate(both, new_photos).assessment.accuracy.value == 1
    both.export(tmp_path / "both.onnx")


def test_embed_gives_the_features_behind_the_answers(model, new_photos):
    features, answers = model.embed(new_photos), model.predict(new_photos)
    assert np.linalg.norm(features, axis=1) == pytest.approx(np.ones(12), abs=1e-5)
    assert model.answer(features).confidence == pytest.approx(
        [each.confidence for each in answers], abs=1e-4
    )


def test_answers_make_a_data_frame_with_the_columns_of_the_csv(model, new_photos):
    frame = pd.DataFrame(model.predict(new_photos))
    assert tuple(frame.columns[: len(COLUMNS)]) == COLUMNS and frame.label[0] == "kind09"


@pytest.mark.parametrize("name", handful.__all__)
def test_public_names_are_documented(name):
    assert getattr(handful, name).__doc__


def test_a_head_that_would_not_load_is_not_saved(model, tmp_path):
    class Plain(Scorer):
        def __init__(self, inner):
            self.inner = inner

        def __call__(self, features):
            return self.inner(features)

    with pytest.raises(handful.HandfulError, match="dataclass of arrays"):
        replace(model, head=Plain(model.head)).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
