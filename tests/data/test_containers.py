"""Photos and labels as Python programs hold them."""

import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from pictures import picture
from PIL import Image, ImageSequence

from handful import HandfulError
from handful.data.folders import expand
from handful.data.gathering import gather
from handful.data.images import read_image

IMAGES = [picture(kind, 0) for kind in range(4)]
PIXELS = np.stack(IMAGES)


def encoded(image):
    image.save(file := io.BytesIO(), "BMP")
    return file


def shown(photos):
    return np.stack([read_image(photo, 64) for photo in list(expand(photos))])


@pytest.mark.parametrize(
    "form",
    [
        lambda image: torch.tensor(np.array(image)),
        lambda image: (torch.tensor(np.array(image)).permute(2, 0, 1) / 255).requires_grad_(),
        lambda image: memoryview(np.array(image)),
        lambda image: encoded(image).getvalue(),
        lambda image: bytearray(encoded(image).getvalue()),
        lambda image: encoded(image).getbuffer(),
        encoded,
    ],
    ids=["HWC", "CHW", "pixel view", "bytes", "bytearray", "byte view", "open file"],
)
def test_one_photo_or_a_list_in_any_form(form):
    assert np.array_equal(shown(form(IMAGES[0])), PIXELS[:1])
    assert np.array_equal(shown([form(image) for image in IMAGES]), PIXELS)


def test_batches():
    channels_first = PIXELS.transpose(0, 3, 1, 2)
    for batch in PIXELS, channels_first, torch.tensor(channels_first), pd.Series(IMAGES):
        assert np.array_equal(shown(batch), PIXELS)
    assert len(gather(PIXELS[:3, ..., 0], ["a", "b", "c"])) == 3


@pytest.mark.parametrize(
    ("buffer", "refill"),
    [
        (PIXELS[0].copy(), np.copyto),
        (
            torch.tensor(PIXELS[0]),
            lambda buffer, image: buffer.copy_(torch.tensor(np.array(image))),
        ),
        (IMAGES[0].copy(), Image.Image.paste),
        (io.BytesIO(), lambda buffer, image: (buffer.seek(0), image.save(buffer, "BMP"))),
    ],
    ids=["array", "tensor", "PIL", "file"],
)
def test_a_reused_buffer_gives_each_frame(buffer, refill):
    def camera():
        for image in IMAGES:
            refill(buffer, image)
            yield buffer

    assert np.array_equal(shown(camera()), PIXELS)
    assert len(gather(camera(), iter("abab"))) == 4


def test_the_frames_of_an_animation():
    IMAGES[0].save(file := io.BytesIO(), "TIFF", save_all=True, append_images=IMAGES[1:])
    assert np.array_equal(shown(ImageSequence.Iterator(Image.open(file))), PIXELS)


def test_a_stream_is_read_no_further_than_it_is_used():
    frames = iter(IMAGES)
    next(expand(frames))
    assert len(list(frames)) == 3


@pytest.mark.parametrize(
    "labels",
    [
        torch.tensor([0, 0, 1, 1]),
        list(torch.tensor([0, 0, 1, 1])),
        np.array([[0], [0], [1], [1]]),
        pd.DataFrame({"y": [0, 0, 1, 1]}),
        np.array([b"0", b"0", b"1", b"1"]),
        ["0", " 0", "1\u00a0", "1"],
    ],
)
def test_wrapped_labels(labels):
    assert gather(IMAGES, labels).fingerprint == gather(IMAGES, list("0011")).fingerprint


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(np.eye(4), "one-hot"), ({"a.png": "cat"}, "no names"), (list("aAbb"), "'A' and 'a'")],
)
def test_doubtful_labels_are_refused(labels, cause):
    with pytest.raises(HandfulError, match=cause):
        gather(IMAGES, labels)


class DataSet(list):
    @property
    def features(self):
        return {"img": object(), "label": SimpleNamespace(names=["dog", "cat"])}


def test_a_hugging_face_data_set_gives_its_class_names():
    rows = DataSet({"img": each, "label": y} for each, y in zip(IMAGES, [1, 0, 0, -1], strict=True))
    assert gather(rows).fingerprint == gather(IMAGES[:3], ["cat", "dog", "dog"]).fingerprint
    assert np.array_equal(shown(rows), PIXELS)
    with pytest.raises(HandfulError, match="one of them: train"):
        gather({"train": rows})
