"""The estimate, the calibration, "none of these" and evaluation."""

import json
import shutil

import numpy as np
import pytest
from pictures import picture, write_class, write_classes
from PIL import Image, ImageOps
from scipy.stats import binomtest

import handful
from handful.heads import softmax
from handful.methods.prototypes import Prototypes
from handful.model.assembly import Embedded
from handful.model.model import Judgement, SupportPhoto
from handful.trust.assessment import Accuracy, Assessment
from handful.trust.calibration import rejection_threshold, sharpness
from handful.trust.cross_validation import cross_validate


@pytest.mark.parametrize(("right", "count"), [(0, 7), (3, 10), (24, 30), (100, 100)])
def test_the_interval_is_wilsons(right, count):
    found = Accuracy.of(right / count, count)
    expected = binomtest(right, count).proportion_ci(0.9, method="wilsoncc")
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_a_large_class_cannot_hide_a_small_one():
    always_big = Judgement("big", 0.9, 0.1, unknown=False)
    photos = [SupportPhoto("", label, "", "", always_big) for label in ["big"] * 98 + ["small"] * 2]
    assessment = Assessment(["big", "small"], photos)
    assert (assessment.accuracy.value, assessment.balanced_accuracy.value) == (0.98, 0.5)
    assert assessment.confused == [("big", "small", 2)]


def test_calibration_recovers_the_true_sharpness():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 4)).astype(np.float32)
    labels = rng.multinomial(1, softmax(2.5 * scores.astype(float))).argmax(axis=1)
    assert sharpness(scores, labels) == pytest.approx(2.5, rel=0.06)


def test_a_few_right_answers_do_not_make_it_certain():
    scores, labels = np.eye(2, dtype=np.float32)[[0, 0, 1, 1]], np.array([0, 0, 1, 1])
    assert softmax(sharpness(scores, labels) * scores).max() == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize("count", [4, 10, 30, 300])
def test_few_known_photos_fall_below_the_threshold(count):
    rng = np.random.default_rng(0)
    similarity = 1 - rng.lognormal(-2, 0.3, size=(500, count + 100))
    rate = np.mean([row[count:] < rejection_threshold(row[:count]) for row in similarity])
    assert 0.01 < rate < 0.06


def test_no_photo_is_scored_by_a_model_that_saw_it(model):
    seen = []

    class Spy(Prototypes):
        def fit(self, support):
            seen.append(support.targets[0].any(axis=1))
            return super().fit(support)

    embedded = Embedded(model.photos, model.features, model.backbone, model.support.embedder)
    held_out = cross_validate(Spy(), embedded.support, embedded.first_copies)
    assert len(held_out.rows) == 15 and (np.sum(~np.array(seen), axis=0) == 1).all()
    assert held_out.similarity.max() < 0.9999


def test_random_labels_get_an_estimate_near_chance(backbone):
    model = handful.fit([picture(0, index) for index in range(60)], "ab" * 30, backbone=backbone)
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
    assert len(doubled.photos) == 30 and len(doubled.assessment.outcomes) == 15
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
    assert "kind09 and kind10: 1" in out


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
    assert "one distinct photo: rare" in out and "cannot be measured" in out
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
    assert (result["photos"], len(result["fitted_on"]), result["other_photos"]) == (13, 16, 3)
    assert result["confusion"] == [[4, 1, 0], [0, 4, 0], [0, 0, 4]]
    assert result["accuracy"] == pytest.approx(12 / 13)
    assert result["per_class"]["kind10"] == {"photos": 4, "recall": 1, "precision": 0.8}
    assert "Accuracy: 92%" in cli("evaluate", model_file, mixed)[1]
    assert "fitted on all of these" in cli("evaluate", model_file, photos)[2]
