"""Models with details, and with names: their evidence, their updates and their exports."""

import json
import shutil
import zlib

import numpy as np
import onnxruntime
import pytest
import torch
from pictures import picture, write_class, write_classes
from PIL import Image

import handful
from handful.embedding.names import encoded
from handful.embedding.weights import THOROUGH_BACKBONE
from handful.heads import unit
from handful.model import backbones, support_set
from handful.model.assembly import held_out_models


def spotted(colour, index, cell):
    """One kind of picture, with a spot on one cell of the network's 6 by 6 grid."""
    photo = picture(0, index, 96)
    row, column = 16 * np.array(cell)
    photo.paste(colour, (column, row, column + 16, row + 16))
    return photo


@pytest.fixture(scope="module")
def spots(transformer):
    cells, colours = np.random.default_rng(0).integers(6, size=(12, 2)), ["lime", "blue"] * 6
    photos = [spotted(colours[index], index, cell) for index, cell in enumerate(cells)]
    return handful.fit(photos, colours, backbone=transformer)


@pytest.mark.parametrize("colour", ["lime", "blue"])
@pytest.mark.parametrize("cell", [(0, 4), (5, 1)])
def test_the_strongest_evidence_is_on_the_spot(spots, colour, cell):
    (answer,) = spots.predict(spotted(colour, 50, cell), evidence=True)
    assert answer.best_guess == colour and answer.evidence[cell[0]][cell[1]] == 1
    assert answer.probabilities == spots.predict(spotted(colour, 50, cell))[0].probabilities


def test_explain_draws_each_upright_photo_under_a_name_of_its_own(spots, cli, tmp_path):
    spots.save(tmp_path / "model")
    for day in "monday", "tuesday":
        (tmp_path / "new" / day).mkdir(parents=True)
        (exif := Image.Exif())[0x0112] = 6  # stored on its side
        photo = spotted("lime", 50, (0, 4)).resize((192, 96)).rotate(90, expand=True)
        photo.save(tmp_path / "new" / day / "a.png", exif=exif)
    (tmp_path / "new/torn.png").write_bytes(b"no picture")
    command = "predict", tmp_path / "model", tmp_path / "new", "--json"
    status, out, _ = cli(*command, "--explain", tmp_path / "new/why")
    grids = [each["evidence"] for each in json.loads(out) if each["status"] != "unreadable"]
    assert status == 1 and [grid[0][4] for grid in grids] == [1, 1]
    for day in "monday", "tuesday":
        assert Image.open(tmp_path / "new/why" / day / "a.png.evidence.jpg").size == (192, 96)
    assert len(spots.predict(tmp_path / "new")) == 3  # the heat maps are not taken for photos
    assert "evidence" not in cli(*command)[1].replace(str(tmp_path), "")


def test_a_model_without_details_says_that_it_has_no_evidence(cli, model_file, photos, tmp_path):
    status, out, err = cli("predict", model_file, photos, "--explain", tmp_path / "why")
    assert (status, out) == (1, "") and "cannot show its evidence" in err
    with pytest.raises(handful.HandfulError, match="evidence=True"):
        handful.heat_map(picture(9, 0), None)


def test_a_report_explains_a_mistake_by_the_fold_that_made_it(photos, transformer, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    picture(10, 50).save(planted := folder / "kind09/planted.png")
    model = handful.fit(folder, backbone=transformer)
    mistake = next(each for each in model.assessment.mistakes if "planted" in each.name)
    (answer,) = held_out_models(model)[mistake.digest].predict(planted)
    assert (answer.best_guess, model.predict(planted)[0].best_guess) == ("kind10", "kind09")


@pytest.fixture
def thorough(monkeypatch, transformer):
    """Fit with a small stand-in for the second network. Its `read` lists the names it has read."""

    def name_features(names):
        fit.read += names
        draws = (np.random.default_rng(zlib.crc32(name.encode())) for name in names)
        return [unit(rng.standard_normal(64, np.float32)) for rng in draws]

    def fit(photos):
        return handful.fit(photos, backbone=transformer, thorough=True)

    fit.read = []
    graph = backbones.embedder_for(transformer).graph
    monkeypatch.setattr(backbones, "_siglip_graph", lambda: graph)
    monkeypatch.setattr(support_set, "name_features", name_features)
    return fit


def test_a_thorough_model_is_saved_updated_and_exported(thorough, new_photos, tmp_path):
    folder = write_classes(tmp_path / "photos", [9, 10], 12)
    thorough(folder).save(tmp_path / "model")
    write_class(tmp_path / "more/kind11", 11, 3)
    write_class(tmp_path / "more/kind09", 9, 6, first=20)
    updated = handful.update(handful.load(tmp_path / "model"), add=tmp_path / "more")
    assert thorough.read == ["kind09", "kind10", "kind11"]
    assert updated.support.backbone.endswith(THOROUGH_BACKBONE)
    assert len(updated.support.viewed) == 10 + 10 + 3

    fresh = thorough(shutil.copytree(tmp_path / "more", folder, dirs_exist_ok=True))
    assert updated.fingerprint == fresh.fingerprint
    updated.export(tmp_path / "model.onnx")
    pixels = np.asarray(picture(11, 70, 300))
    found, known = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(
        None, {"image": pixels}
    )
    (answer,) = updated.predict(pixels, evidence=True)
    assert found == pytest.approx(list(answer.probabilities.values()), abs=1e-4)
    assert known == (answer.status == "ok") and len(answer.evidence) == 6


def test_a_large_class_survives_the_loss_of_every_viewed_photo(backbone, tmp_path):
    model = handful.fit(write_classes(tmp_path, [9, 10], 13), backbone=backbone)
    viewed = [model.photos[row].name for row in model.support.viewed]
    updated = handful.update(model, remove=viewed)
    assert len(updated.photos) == 6 and updated.predict(picture(10, 70))[0].label == "kind10"


def test_the_text_tower_is_torchs_transformer():
    torch.manual_seed(0)
    options = {"dropout": 0, "layer_norm_eps": 1e-6, "norm_first": True}
    gelu = torch.nn.GELU("tanh")
    block = torch.nn.TransformerEncoderLayer(128, 2, 256, activation=gelu, **options)
    norm, projection = torch.nn.LayerNorm(128, 1e-6), torch.nn.Linear(128, 8)
    words, positions = torch.randn(2, 5, 128)
    parts = {"attn": block.self_attn, "ln_1": block.norm1, "ln_2": block.norm2}
    parts |= {"mlp.c_fc": block.linear1, "mlp.c_proj": block.linear2}
    parts = {f"transformer.resblocks.0.{name}": part for name, part in parts.items()}
    weights = {"positional_embedding": positions.numpy()}
    for name, part in (parts | {"ln_final": norm, "text_projection": projection}).items():
        for key, tensor in part.state_dict().items():
            weights[f"{name}.{key}"] = tensor.add_(0.1 * torch.randn_like(tensor)).numpy()
    expected = projection(norm(block(words + positions))[-1]).detach().numpy()
    assert encoded(words.numpy(), weights) == pytest.approx(expected, abs=1e-4)
