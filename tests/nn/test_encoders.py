from collections import Counter
from copy import deepcopy

import numpy as np
import onnx
import pytest
import timm
import torch
from pictures import picture

from handful import HandfulError
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.templates import FOLDER
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.heads import unit
from handful.nn.conversion import converted
from handful.nn.encoders import convnets
from handful.nn.encoders.averaging import averaged
from handful.nn.encoders.hub import as_encoder
from handful.nn.encoders.loading import WEIGHTS, load_encoder, new_encoder, write_encoder
from handful.nn.templates import template


def pixels(size):
    return np.stack([picture(kind, 0, size) for kind in range(3)])


@pytest.mark.parametrize(
    ("name", "size", "dimensions"),
    [
        ("conv4", 84, 1600),
        ("conv4", 28, 64),
        ("resnet10", 33, 512),
        ("resnet12", 20, 512),
        ("resnet18", 40, 512),
        ("test_vit", 48, 4 * 64),
        ("test_resnet", 32, 96),
    ],
)
def test_any_split_and_a_saved_copy_give_the_same_features(name, size, dimensions, tmp_path):
    encoder = new_encoder(name, size).eval()
    features = encoder.embed(pixels(size))
    assert features.shape == (3, dimensions)
    for depth in [1, 2, 99]:
        activations = encoder.trunk(depth).embed(pixels(size))
        np.testing.assert_allclose(encoder.tail(depth).embed(activations), features, atol=1e-5)
    write_encoder(encoder, tmp_path)
    np.testing.assert_allclose(load_encoder(tmp_path).embed(pixels(size)), features, atol=1e-5)


SMALL = {"depth": 4, "embed_dim": 48, "num_heads": 3}


@pytest.mark.parametrize(
    ("name", "changes", "blocks"),
    [
        ("vit_tiny_patch16_224", SMALL, 5),
        ("vit_small_patch14_reg4_dinov2", SMALL | {"img_size": 196}, 5),
        ("vit_base_patch16_siglip_224", SMALL, 5),
        ("vit_small_patch16_dinov3", SMALL | {"img_size": 224}, 5),
        ("deit_tiny_distilled_patch16_224", SMALL, 5),
        ("beit3_base_patch16_224", SMALL, 5),
        ("eva_large_patch14_196", SMALL, 5),
        ("eva02_tiny_patch14_224", SMALL | {"img_size": 196}, 5),
        ("vit_tiny_r_s16_p8_224", SMALL, 1),
        ("beit_base_patch16_224", SMALL, 1),
        ("test_convnext", {}, 1),
        ("test_efficientnet", {}, 1),
    ],
)
def test_features_begin_with_the_pooled_output_of_timm(name, changes, blocks):
    torch.manual_seed(0)
    model = timm.create_model(name, num_classes=0, **changes).eval().requires_grad_(False)
    for parameter in model.parameters():  # so that no norm or layer scale can be skipped unseen
        parameter += 0.1 * torch.randn_like(parameter)
    encoder = as_encoder(deepcopy(model), name, None).eval()
    encoder.tolerates_rounding = False
    images = torch.tensor(pixels(encoder.size))
    expected = model(encoder.blocks[0][0](images)).numpy()
    found = encoder(images).detach().numpy()[:, : expected.shape[1]]
    np.testing.assert_allclose(unit(found), unit(expected), atol=1e-4)
    assert len(encoder.blocks) == blocks and encoder.size >= 160


def test_a_format_1_run_of_a_transformer_is_built_as_it_was(tmp_path):
    stored = new_encoder("deit_tiny_distilled_patch16_224", 224, format=1).eval()
    write_encoder(stored, tmp_path)
    assert len(stored.blocks) == 1 and load_encoder(tmp_path).fingerprint() == stored.fingerprint()


def test_chunks_do_not_change_training_statistics(monkeypatch):
    encoder, batch = new_encoder("conv4", 32).train(), torch.tensor(pixels(32))
    whole = encoder(batch)
    monkeypatch.setattr(convnets, "PIXELS_IN_CACHE", 1)
    torch.testing.assert_close(encoder(batch), whole, atol=1e-4, rtol=0)


def test_a_transformer_survives_int8_and_resizes_as_pillow_does():
    torch.manual_seed(0)
    encoder = new_encoder("test_vit", 48).eval()
    graph = converted(encoder).graph
    assert b"MatMulInteger" in graph and b"site-packages" not in graph
    large = [picture(kind, 0, 90).crop((0, 0, 90, 70)) for kind in range(3)]
    expected = unit(encoder.embed(np.stack([image.resize((48, 48)) for image in large])))
    found = OnnxEmbedder(graph).embed([np.asarray(image) for image in large])
    assert np.diag(found @ expected.T).min() > 0.995 > (found @ expected.T)[0, 1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no-such-net", "unknown backbone 'no-such-net'"),
        ("conv4", "no weights until `handful pretrain`"),
        ("test_vit.r160_in1k", r"'test_vit.r160_in1k'.*connect to the internet"),
    ],
)
def test_a_missing_backbone_says_what_to_do(name, cause):
    with pytest.raises(HandfulError, match=cause):
        load_encoder(name)


def test_damaged_weights(backbone, tmp_path):
    (tmp_path / WEIGHTS).write_bytes((backbone / WEIGHTS).read_bytes()[:-100])
    with pytest.raises(HandfulError, match="damaged"):
        load_encoder(tmp_path)


def test_the_published_weights_load(pytestconfig):
    for run in (pytestconfig.rootpath / "benchmarks" / "weights").iterdir():
        assert np.isfinite(load_encoder(run).embed(pixels(84))).all()


def test_an_averaged_encoder_ignores_mirroring_and_still_splits(backbone):
    encoder = averaged(load_encoder(backbone))
    pixels = np.random.default_rng(0).integers(256, size=(3, 32, 32, 3), dtype=np.uint8)
    features = encoder.embed(pixels)
    assert not np.allclose(features[0], features[1], atol=1e-3)
    np.testing.assert_allclose(encoder.embed(pixels[:, :, ::-1].copy()), features, atol=1e-6)
    halves = encoder.tail(1).embed(encoder.trunk(1).embed(pixels))
    np.testing.assert_allclose(halves, features, atol=1e-6)


def test_the_shipped_template_is_the_graph_that_the_code_gives():
    torch.manual_seed(0)
    network = timm.create_model(DEFAULT_BACKBONE, num_classes=0).requires_grad_(False)
    for parameter in network.parameters():  # so that no two tensors are alike
        parameter += 0.05 * torch.randn_like(parameter)
    weights = {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}
    current = template(as_encoder(network, DEFAULT_BACKBONE, None), weights).graph
    shipped = onnx.load(FOLDER / f"{DEFAULT_BACKBONE}.onnx").graph

    def outline(graph):
        """Names vary with the exporter's version, and the positions with the weights."""
        blanks = sorted(
            (each.doc_string, *each.dims) for each in graph.initializer if each.doc_string
        )
        small = [each for each in graph.initializer if 0 < len(each.raw_data) < 10_000]
        constants = {each.raw_data for each in small if each.data_type == onnx.TensorProto.FLOAT}
        return blanks, constants, Counter(node.op_type for node in graph.node)["MatMul"]

    assert outline(shipped) == outline(current), "run `python -m handful.nn.templates`"
