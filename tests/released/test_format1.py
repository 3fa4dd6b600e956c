"""What the first release stored still opens, answers, updates and resumes."""

import json
import shutil
from pathlib import Path

import pytest

import handful
from handful.nn.encoders.loading import load_encoder
from handful.training.loop import pretrain
from handful.training.recipes import Recipe

STORED = Path(__file__).parent / "format1"
EXPECTED = json.loads((STORED / "expected.json").read_text())
RECIPE = Recipe(size=32, epochs=3, batch_size=8, val_episodes=5)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    shutil.unpack_archive(STORED / "pictures.zip", folder)
    return folder


@pytest.mark.parametrize("name", ["plain", "base", "tuned"])
def test_a_model_keeps_its_answers_also_when_saved_again(name, pictures, tmp_path):
    stored = handful.load(STORED / f"{name}.handful")
    stored.save(tmp_path / "again")
    stored.export(tmp_path / "model.onnx")
    for model in stored, handful.load(tmp_path / "again"):
        assert (len(model.photos), len(model.assessment.outcomes)) == (12, 12)
        assert (model.tuned, bool(model.support.base)) == (name == "tuned", name != "plain")
        for found, old in zip(
            model.predict(pictures / "new"), EXPECTED[name]["answers"], strict=True
        ):
            assert (Path(found.path).name, found.label) == (old["path"], old["label"])
            assert found.probabilities == pytest.approx(old["probabilities"], abs=1e-3)
            assert [each.name for each in found.nearest] == [
                each["name"] for each in old["nearest"]
            ]


@pytest.mark.parametrize("name", ["plain", "base"])
def test_a_model_can_be_updated(name, pictures):
    stored = handful.load(STORED / f"{name}.handful")
    updated = handful.update(stored, add={"kind04": pictures / "new/kind04"})
    guesses = [answer.best_guess for answer in updated.predict(pictures / "new")]
    assert guesses == [answer["best_guess"] for answer in EXPECTED[name]["updated"]]


def test_a_finished_run_is_a_backbone_and_is_not_trained_again(pictures, tmp_path):
    run = shutil.copytree(STORED / "finished", tmp_path / "run")
    assert [each.loss for each in pretrain(pictures / "data", run, RECIPE).epochs] == EXPECTED[
        "losses"
    ]
    assert load_encoder(run).fingerprint() == EXPECTED["weights"]
    stored = handful.load(STORED / "plain.handful")
    fresh = handful.fit(pictures / "photos", backbone=run)
    assert fresh.embed(pictures / "new") == pytest.approx(stored.embed(pictures / "new"), abs=1e-4)


def test_an_unfinished_run_goes_on_from_its_checkpoint(pictures, tmp_path):
    run = shutil.copytree(STORED / "unfinished", tmp_path / "run")
    (first,) = json.loads((run / "run.json").read_text())["epochs"]
    epochs = pretrain(pictures / "data", run, RECIPE).epochs
    assert epochs[0].seconds == first["seconds"]
    # A CPU without bfloat16 rounds differently.
    assert [each.loss for each in epochs] == pytest.approx(EXPECTED["losses"], rel=0.1, abs=0.05)
