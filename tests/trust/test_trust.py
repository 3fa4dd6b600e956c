"""The estimate, the calibration, "none of these" and evaluation."""

import json
import shutil

import numpy as np
import pytest
from pictures import picture, write_class, write_classes
from PIL import Image, ImageOps
from scipy.stats import binomtest

import handful
from handful.methods.prototypes import Prototypes
from handful.model.assembly import frozen_scores
from handful.report.text import caveats
from handful.trust.assessment import Accuracy, Assessment, Outcome
from handful.trust.calibration import best_temperature, probabilities
from handful.trust.cross_validation import FoldScores
from handful.trust.rejection import rejection_threshold


def held_out(labels, scores=None, similarity=None):
    return FoldScores(np.arange(len(labels)), labels, np.ones(len(labels)), scores, similarity, 0.8)


def outcome(label, guess, confidence=0.9, weight=1):
    return Outcome("", label, "", guess, confidence, 1 - confidence, False, weight)


@pytest.mark.parametrize(("right", "count"), [(0, 7), (3, 10), (24, 30), (100, 100)])
def test_the_interval_is_wilsons(right, count):
    found = Accuracy.of(right / count, count)
    expected = binomtest(right, count).proportion_ci(0.9, method="wilsoncc")
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_a_large_class_cannot_hide_a_small_one():
    outcomes = [outcome(label, "big") for label in ["big"] * 98 + ["small"] * 2]
    assessment = Assessment(["big", "small"], outcomes)
    assert (assessment.accuracy.value, assessment.balanced_accuracy.value) == (0.98, 0.5)
    assert assessment.confused == [("big", "small", 2)]


def test_a_scene_counts_once_in_the_share_and_in_the_interval():
    once = [outcome("a", "a"), outcome("a", "b"), outcome("b", "b")]
    repeated = [*[outcome("a", "a", weight=1 / 8)] * 8, *once[1:]]
    first, second = (Assessment("ab", each) for each in (once, repeated))
    assert (first.accuracy, first.balanced_accuracy) == (second.accuracy, second.balanced_accuracy)
    assert first.per_class["a"].recall == second.per_class["a"].recall == 0.5


def test_a_class_near_chance_is_called_unlearnt_and_not_mislabelled(model):
    outcomes = [outcome("kind09", "kind10")] * 5 + [outcome("kind10", "kind10")] * 4
    assessment = Assessment(model.classes, [*outcomes, outcome("kind10", "kind11")])
    assert [each.label for each in assessment.suspects] == ["kind10"]
    assert "Not learnt yet, so add photos or merge them: kind09 (0% recognised)." in caveats(
        model, assessment
    )


def test_the_trade_off_counts_the_photos_over_each_bar():
    outcomes = [outcome("a", "b", 0.6), outcome("a", "a", 0.8), *[outcome("b", "b", 0.95)] * 2]
    found = [
        (each.confidence, each.answered, each.right.value)
        for each in Assessment("ab", outcomes).trade_off
    ]
    assert found == [(0, 1, 0.75), (0.5, 1, 0.75), (0.7, 0.75, 1), (0.9, 0.5, 1)]


def test_calibration_recovers_the_true_temperature():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 4)).astype(np.float32)
    labels = rng.multinomial(1, probabilities(scores.astype(float), 0.4)).argmax(axis=1)
    assert best_temperature(held_out(labels, scores)) == pytest.approx(0.4, rel=0.06)


def test_a_few_right_answers_do_not_make_it_certain():
    scores, labels = np.eye(2, dtype=np.float32)[[0, 0, 1, 1]], np.array([0, 0, 1, 1])
    assert probabilities(scores, best_temperature(held_out(labels, scores))).max() == pytest.approx(
        0.9, abs=1e-3
    )


@pytest.mark.parametrize("count", [4, 10, 30, 300])
def test_few_known_photos_fall_below_the_threshold(count):
    rng = np.random.default_rng(0)
    similarity = 1 - rng.lognormal(-2, 0.3, size=(500, count + 100))
    yardstick = np.exp(-2) / 1.5  # the suite's median ratio to a class's typical distance
    rates = [
        row[count:]
        < rejection_threshold(held_out(np.arange(count) % 2, similarity=row[:count]), yardstick)
        for row in similarity
    ]
    assert 0.01 < np.mean(rates) < 0.06


def test_look_alikes_that_were_missed_cannot_collapse_the_threshold():
    twins = held_out(np.arange(300) % 2, similarity=np.full(300, 0.9999))
    assert rejection_threshold(twins, yardstick=0.05) < 0.9


def test_no_photo_is_scored_by_a_model_that_saw_it(model):
    seen = []

    class Spy(Prototypes):
        def fit(self, support):
            seen.append(support.targets[0].any(axis=1))
            return super().fit(support)

    found = frozen_scores(model.support, Spy())
    assert len(found.rows) == 15 and (np.sum(~np.array(seen), axis=0) == 1).all()
    assert found.similarity.max() < 0.9999


def test_random_labels_get_an_estimate_near_chance(backbone):
    model = handful.fit([picture(0, index) for index in range(60)], [*"ab"] * 30, backbone=backbone)
    accuracy = model.assessment.balanced_accuracy
    assert accuracy.low < 0.5 < accuracy.high
    assert np.mean([model.predict(picture(0, 99 + i))[0].confidence for i in range(9)]) < 0.7


COPIES = {
    "saved again": lambda image: image,
    "resized": lambda image: image.resize((90, 70)),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90),
}


@pytest.mark.parametrize("change", COPIES.values(), ids=COPIES)
def test_copies_inflate_nothing(cli, model, photos, backbone, tmp_path, change):
    for path in photos.glob("*/*"):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        change(Image.open(path)).save(tmp_path / path.parent.name / f"{path.stem}.bmp")
    with pytest.raises(handful.HandfulError, match="fitted on all"):
        handful.evaluate(model, tmp_path)
    doubled = handful.update(model, add=tmp_path)
    assert len(doubled.photos) == 30 and round(sum(doubled.assessment.scenes.values())) == 15
    assert 1 - doubled.threshold > (1 - model.threshold) / 2


def test_a_stray_photo_is_named_and_does_not_switch_rejection_off(model):
    spoilt = handful.update(model, add={"kind09": picture(2, 0).point(lambda level: level // 9)})
    assert 1 - spoilt.threshold < 1.5 * (1 - model.threshold)
    assert [each.name[:6] for each in spoilt.assessment.unknown] == ["image-"]


def test_a_wrong_label_is_the_first_suspect(cli, photos, backbone, tmp_path):
    shutil.copytree(photos, tmp_path / "photos")
    picture(10, 50).save(tmp_path / "photos/kind09/planted.png")
    _, out, _ = cli("fit", tmp_path / "photos", "-o", tmp_path / "model", "--backbone", backbone)
    assert "mislabelled:\n  kind09/planted.png is in kind09 but looks like kind10" in out
    mistakes = handful.load(tmp_path / "model").assessment.mistakes
    assert f"how often:\n  kind09 and kind10: {len(mistakes)}\n" in out


def test_one_shot_invents_no_estimate(cli, backbone, tmp_path):
    photos = write_classes(tmp_path / "photos", [9, 10], 1)
    report = ["--report", tmp_path / "report.html"]
    _, out, _ = cli("fit", photos, "-o", tmp_path / "model", "--backbone", backbone, *report)
    assert "cannot be measured" in out and "%" not in out
    assert handful.load(tmp_path / "model").predict(picture(10, 7))[0].label == "kind10"


def test_a_class_of_one_works_and_is_named_as_unmeasured(cli, backbone, tmp_path):
    write_class(tmp_path / "photos/rare", 9, 1)
    write_class(tmp_path / "photos/common", 10, 176)
    _, out, _ = cli("fit", tmp_path / "photos", "-o", tmp_path / "model", "--backbone", backbone)
    assert "one scene: rare" in out and "cannot be measured" in out
    answers = handful.load(tmp_path / "model").predict([picture(9, 500 + i) for i in range(10)])
    assert {answer.best_guess for answer in answers} == {"rare"}


def test_a_foreign_photo_is_unknown_but_still_has_a_guess(model_file):
    checks = (np.indices((40, 40)).sum(axis=0) // 4 % 2 * 255).astype(np.uint8)
    (answer,) = handful.load(model_file).predict(checks)
    assert (answer.status, answer.label) == ("unknown", None)
    assert answer.confidence == answer.probabilities[answer.best_guess]


def test_evaluate_leaves_out_what_it_was_fitted_on(cli, model_file, photos, new_photos, tmp_path):
    mixed = tmp_path / "mixed"
    shutil.copytree(photos, mixed)
    shutil.copytree(new_photos, mixed, dirs_exist_ok=True)
    picture(9, 0).save(mixed / "kind09/saved again.bmp")
    picture(10, 50).save(mixed / "kind09/mistake.png")
    picture(9, 100).save(mixed / "kind09/twice.bmp")
    write_class(mixed / "stranger", 2, 3)
    result = json.loads(cli("evaluate", model_file, mixed, "--json")[1])
    assert (result["scenes"], len(result["fitted_on"]), result["other_photos"]) == (13, 16, 3)
    assert result["confusion"] == [[5, 1, 0], [0, 4, 0], [0, 0, 4]]
    assert result["accuracy"] == pytest.approx(12 / 13)
    assert result["per_class"]["kind10"] == {"photos": 4, "recall": 1, "precision": 0.8}
    assert result["twins"]["kind09/saved again.bmp"] == "kind09/9-0.png"
    assert "Accuracy: 92%" in cli("evaluate", model_file, mixed)[1]
    assert "fitted on all of these" in cli("evaluate", model_file, photos)[2]


def test_far_apart_classes_of_one_photo_still_reject_the_unrelated():
    nothing = held_out(np.array([], int))
    assert rejection_threshold(nothing, yardstick=0.2, unrelated=0.27) == pytest.approx(0.73)
