import numpy as np
import pytest

from handful.data.images import read_image, square
from handful.data.splits import read_split
from handful.nn import activations
from handful.nn.encoders.loading import load_encoder


@pytest.mark.parametrize(("room", "read_again"), [(0, 6), (2.5, 4), (6, 0)])
def test_as_many_as_fit_are_kept_and_all_are_right(room, read_again, data, backbone, monkeypatch):
    examples, encoder = read_split(data, "test").examples, load_encoder(backbone)
    rows = np.array([7, 0, 31, 7, 12, 50, 3])
    pixels = np.stack([square(read_image(examples[row].photo, 32), 32) for row in rows])
    expected = encoder.trunk(1).embed(pixels).astype(np.float16)
    monkeypatch.setattr(activations, "MEMORY_BYTES", int(room * expected[0].nbytes))
    store = activations.Activations(examples, encoder)

    first = store.of(rows, 1)
    np.testing.assert_allclose(first, expected, rtol=2e-3, atol=1e-3)
    first[:] = 0  # a caller's copy is its own

    read = []
    monkeypatch.setattr(activations, "read_image", lambda *at: read.append(at) or read_image(*at))
    np.testing.assert_allclose(store.of(rows[::-1], 1), expected[::-1], rtol=2e-3, atol=1e-3)
    assert len(read) == read_again
