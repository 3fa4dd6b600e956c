"""Model files, and writes that fail."""

import json
import os
import zipfile

import numpy as np
import pytest
from pictures import picture

import handful
from handful import HandfulError
from handful.data.parallel import WORKERS


def test_a_model_holds_no_pickle_pixels_or_paths(model_file, photos):
    with zipfile.ZipFile(model_file) as archive:
        assert archive.namelist() == ["handful.json", "arrays.safetensors", "encoder.onnx"]
    content = model_file.read_bytes()
    assert str(photos).encode() not in content and picture(9, 0).tobytes()[:60] not in content


def test_damage_anywhere_is_noticed_or_harmless(model, model_file):
    content, expected = model_file.read_bytes(), model.predict(picture(9, 50))
    refused = 0
    for position in np.linspace(0, len(content) - 1, 30).astype(int):
        flipped = content[:position] + bytes([content[position] ^ 4]) + content[position + 1 :]
        for damaged in [flipped, content[:position]]:
            model_file.write_bytes(damaged)
            try:
                assert handful.load(model_file).predict(picture(9, 50)) == expected
            except HandfulError as error:
                refused += "damaged" in str(error)
    assert refused >= 57


def test_a_newer_format_says_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("handful.json", json.dumps({"format": 3}))
    with pytest.raises(HandfulError, match="newer format"):
        handful.load(tmp_path / "model")


def test_a_full_disk_leaves_the_previous_model(model, model_file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    smaller = handful.update(model, remove_classes="kind09")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        handful.save(smaller, model_file)
    assert handful.load(model_file).classes == model.classes
    assert list(model_file.parent.iterdir()) == [model_file]


def test_a_photo_gets_the_same_answer_alone_and_in_any_batch(model, new_photos):
    together = model.predict(new_photos)
    paths = [answer.path for answer in together]
    assert [model.predict(path)[0] for path in paths] == together
    assert model.predict(paths[::-1]) == together[::-1]


def test_stream_reads_only_a_little_ahead(model):
    photos = iter([picture(9, 0)] * 1000)
    next(model.stream(photos))
    assert len(list(photos)) >= 1000 - 5 * WORKERS
