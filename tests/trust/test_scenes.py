"""Photos that resemble each other, and groups that the user gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import picture
from PIL import Image, ImageDraw, ImageEnhance

import handful
from handful.report.text import describe_model
from handful.trust.cross_validation import NEVER, assign_folds

KINDS = [9, 10, 11]
CHECKS = (np.indices((40, 40)).sum(axis=0) // 4 % 2 * 255).astype(np.uint8)


def burst(photo, frame):
    return photo.crop((2 * frame, frame, 114 + 2 * frame, 114 + frame))


def augmented(photo, frame):
    return ImageEnhance.Brightness(photo.rotate(2 * frame - 2)).enhance(0.96 + 0.04 * frame)


def fit(backbone, change, scenes, frames):
    photos = [
        change(picture(kind, scene, 120), frame)
        for kind in KINDS
        for scene in range(scenes)
        for frame in range(frames)
    ]
    return handful.fit(photos, np.repeat(KINDS, scenes * frames), backbone=backbone)


def unknown_share(model):
    answers = model.predict(
        [picture(kind, 50 + index, 120) for kind in KINDS for index in range(10)]
    )
    return np.mean([answer.status == "unknown" for answer in answers])


@pytest.mark.parametrize("change", [burst, augmented])
def test_look_alikes_give_the_estimate_of_one_frame_a_scene(backbone, change):
    several, one = fit(backbone, change, 4, 3), fit(backbone, change, 4, 1)
    assert describe_model(several).startswith("3 classes, 36 photos, 12 scenes.")
    found, expected = (vars(model.assessment.balanced_accuracy) for model in (several, one))
    assert found == pytest.approx(expected, abs=1e-3)
    assert unknown_share(several) < 0.15


def test_one_take_a_class_gives_no_estimate_and_still_knows_new_scenes(backbone):
    model = fit(backbone, burst, 1, 4)
    assert "cannot be measured" in describe_model(model) and "one scene a class" in describe_model(
        model
    )
    assert unknown_share(model) < 0.3


@pytest.mark.parametrize("shots", [1, 2])
def test_plainly_foreign_pictures_are_unknown_from_the_first_photo(backbone, shots):
    model = fit(backbone, burst, shots, 1)
    assert {answer.status for answer in model.predict([CHECKS, 0 * CHECKS])} == {"unknown"}


def test_parts_under_a_fixed_camera_all_count(backbone):
    rng = np.random.default_rng(0)

    def parts(count):
        photos = []
        for spotted in [False, True] * count:
            part = picture(9, 0, 120)
            if spotted:
                ImageDraw.Draw(part).circle(tuple(rng.uniform(20, 100, 2)), 4, fill="black")
            noisy = np.asarray(part) * rng.uniform(0.95, 1.05) + rng.normal(0, 2, (120, 120, 3))
            photos.append(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)))
        return photos, ["good", "spot"] * count

    model = handful.fit(*parts(6), backbone=backbone)
    assert dict(model.assessment.scenes) == {"good": 6, "spot": 6}
    result = handful.evaluate(model, *parts(5))
    assert (len(result.assessment.outcomes), result.twins) == (10, {})
    assert model.predict(CHECKS)[0].status == "unknown"


def test_given_groups_count_once_stay_private_and_are_not_evaluated(backbone, tmp_path):
    photos = [picture(kind, index) for kind in KINDS for index in range(6)]
    patients = ["Ada", "Ada", "Ada", "Ben", "Ben", None] * 3
    model = handful.fit(photos, np.repeat(KINDS, 6), groups=patients, backbone=backbone)
    model.save(tmp_path / "model")
    loaded = handful.load(tmp_path / "model")
    assert list(loaded.assessment.scenes.values()) == pytest.approx([3, 3, 3])
    assert b'"Ada"' not in (tmp_path / "model").read_bytes()
    new = [picture(9, 50), picture(9, 51)]
    result = handful.evaluate(loaded, new, [9, 9], groups=["Ada", "Cy"])
    assert (len(result.twins), len(result.assessment.outcomes)) == (1, 1)


def test_look_alikes_in_different_groups_stay_distinct(backbone):
    photos = [burst(picture(kind, 0, 120), frame) for kind in KINDS for frame in range(3)]
    model = handful.fit(photos, np.repeat(KINDS, 3), groups=range(9), backbone=backbone)
    assert list(model.assessment.scenes.values()) == [3, 3, 3]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 6)), min_size=1, max_size=30))
def test_no_group_is_split_and_no_class_is_ever_left_out_whole(pairs):
    pairs = sorted(pairs)
    labels, groups = np.transpose(pairs)
    scenes = np.array([pairs.index(pair) if pair[1] else row for row, pair in enumerate(pairs)])
    folds = assign_folds(labels, scenes, groups)
    for group in range(1, 7):
        assert len(set(folds[groups == group]) - {NEVER}) <= 1
    for label in set(labels):
        own = set(folds[labels == label])
        assert own == {NEVER} or (len(own) > 1 and NEVER not in own)
