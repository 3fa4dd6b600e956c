from dataclasses import replace

import pytest
from pictures import write_classes

import handful
from handful import HandfulError
from handful.model import tuning


def spoil_held_out_scores(monkeypatch, of_tuning):
    name = "cross_validate" if of_tuning else "frozen_scores"
    score = getattr(tuning, name)

    def spoilt(*arguments):
        held_out = score(*arguments)
        return replace(held_out, scores=held_out.scores[::-1])

    monkeypatch.setattr(tuning, name, spoilt)


def test_a_harmful_tuning_is_dropped(photos, new_photos, backbone, model, monkeypatch):
    spoil_held_out_scores(monkeypatch, of_tuning=True)
    fitted = handful.fit(photos, backbone=backbone, thorough=True, method="fine-tune:steps=1")
    assert not fitted.tuned and fitted.predict(new_photos) == model.predict(new_photos)


def test_a_helpful_tuning_is_kept_and_reported(cli, photos, data, backbone, tmp_path, monkeypatch):
    spoil_held_out_scores(monkeypatch, of_tuning=False)
    options = [
        "--backbone",
        backbone,
        "--thorough",
        "--method",
        "fine-tune",
        "--base",
        data,
        "--report",
        tmp_path / "report.html",
    ]
    _, out, err = cli("fit", photos, "-o", tmp_path / "model", *options)
    assert "Kept the tuning" in err and "Related base classes:\n  kind09: kind0" in out
    assert "Related base classes" in (tmp_path / "report.html").read_text()
    assert "needs the originals" in cli("update", tmp_path / "model", "--remove", "9-0.png")[2]


def test_one_shot_cannot_vouch_for_a_tuning(backbone, tmp_path):
    photos = write_classes(tmp_path, [0, 1], 1)
    assert not handful.fit(photos, backbone=backbone, thorough=True, method="fine-tune").tuned


def test_contradictory_options(photos, data):
    with pytest.raises(HandfulError, match="needs base classes"):
        handful.fit(photos, method="centroid-alignment")
    with pytest.raises(HandfulError, match="no use for --base"):
        handful.fit(photos, method="tat", base=data)
    with pytest.raises(HandfulError, match="overlap"):
        handful.fit(photos, base=data / "test")
