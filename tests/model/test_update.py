import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import picture, write_class, write_classes

import handful
from handful import HandfulError
from handful.data.images import digest
from handful.embedding.embedder import OnnxEmbedder
from handful.storage import sole_writer

POOL = [picture(kind, index) for kind in range(4) for index in range(3)]
LABELS = st.sampled_from("abcd")
CHANGES = st.lists(
    st.tuples(st.sampled_from(["set", "set", "remove", "drop"]), st.integers(0, 11), LABELS),
    max_size=6,
)


def assert_same(found, expected):
    assert (found.classes, found.threshold) == (expected.classes, expected.threshold)
    np.testing.assert_array_equal(found.head.weight, expected.head.weight)
    np.testing.assert_array_equal(found.head.bias, expected.head.bias)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(changes=CHANGES)
def test_any_sequence_of_updates_equals_fitting_afresh(backbone, changes):
    labels = {0: "a", 1: "a", 3: "b", 4: "b", 6: "c"}

    def afresh():
        return handful.fit([POOL[row] for row in labels], labels.values(), backbone=backbone)

    model = afresh()
    for action, row, label in changes:
        name, after = f"image-{digest(POOL[row])[:8]}", dict(labels)
        if action == "set":
            after[row] = label
            change = {"relabel": {name: label}} if row in labels else {"add": {label: POOL[row]}}
        elif action == "remove":
            after.pop(row, None)
            change = {"remove": [name]}
        else:
            after = {key: value for key, value in labels.items() if value != label}
            change = {"remove_classes": [label]}
        if len(set(after.values())) < 2 or (action != "set" and after == labels):
            with pytest.raises(HandfulError):
                handful.update(model, **change)
        else:
            model, labels = handful.update(model, **change), after
    assert_same(model, afresh())


def test_the_command_needs_no_originals_and_embeds_only_new_photos(
    cli, backbone, tmp_path, monkeypatch
):
    old, path = write_classes(tmp_path / "old", [0, 1, 2], 3), tmp_path / "model"
    cli("fit", old, "-o", path, "--backbone", backbone)
    shutil.move(old, tmp_path / "all")
    write_class(tmp_path / "new/kind03", 3, 2)
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "empty cache"))
    calls, run = [], OnnxEmbedder.embed
    with monkeypatch.context() as patch:
        patch.setattr(OnnxEmbedder, "embed", lambda *given: calls.extend(given[1]) or run(*given))
        changes = ["--relabel", "0-0.png", "kind01", "--remove", "kind01/1-0.png"]
        _, out, _ = cli(
            "update", path, "--add", tmp_path / "new", *changes, "--remove-class", "kind02"
        )
    assert len(calls) == 2 * 5
    assert "Relabelled 1: kind00/0-0.png as kind01\nRemoved 4: " in out and "Added 2: " in out
    assert "New classes: kind03.\nClasses removed: kind02." in out

    monkeypatch.undo()
    shutil.copytree(tmp_path / "new", tmp_path / "all", dirs_exist_ok=True)
    shutil.move(tmp_path / "all/kind00/0-0.png", tmp_path / "all/kind01")
    (tmp_path / "all/kind01/1-0.png").unlink()
    shutil.rmtree(tmp_path / "all/kind02")
    assert_same(handful.load(path), handful.fit(tmp_path / "all", backbone=backbone))


def test_a_refused_update_changes_nothing(cli, model_file, photos, tmp_path):
    before = model_file.read_bytes()
    (tmp_path / "empty.png").touch()
    for options, cause in [
        (["--remove", "nothing.png"], "no photo 'nothing.png'"),
        (["--remove-class", "kind09", "--remove-class", "kind10"], "at least 2 classes"),
        (["--add-to", "kind10", photos / "kind09/9-0.png"], "in two classes"),
        (["--add-to", "kind10", tmp_path / "empty.png"], "empty.png"),
        (["--relabel", "9-0.png", " "], "needs a name"),
        ([], "nothing to change"),
    ]:
        status, _, err = cli("update", model_file, *options)
        assert status == 1 and cause in err
    with sole_writer(model_file):
        assert "another command" in cli("update", model_file, "--remove", "9-0.png")[2]
    assert model_file.read_bytes() == before


def test_an_ambiguous_name_is_refused(backbone, tmp_path):
    for kind in range(2):
        write_class(tmp_path / str(kind), kind, 1)
        picture(kind, 5).save(tmp_path / f"{kind}/same.png")
    with pytest.raises(HandfulError, match=r"any of 0/same\.png, 1/same\.png"):
        handful.update(handful.fit(tmp_path, backbone=backbone), remove="same.png")


def test_what_was_learnt_from_a_base_survives_an_update(photos, data, backbone, model, tmp_path):
    handful.save(handful.fit(photos, backbone=backbone, base=data), tmp_path / "model")
    with_base = handful.load(tmp_path / "model")
    assert not np.allclose(with_base.head.weight, model.head.weight)
    without_one = handful.update(with_base, remove_classes="kind09")
    assert_same(handful.update(without_one, add={"kind09": photos / "kind09"}), with_base)


def test_repeated_file_names_never_remove_the_wrong_photo(backbone, tmp_path):
    for kind, folder in enumerate(["old/a/day1", "old/b/day1", "old/b/day2", "new/a/day1"]):
        (tmp_path / folder).mkdir(parents=True)
        picture(kind, 0).save(tmp_path / folder / "IMG_1.png")
    model = handful.fit(tmp_path / "old", backbone=backbone)
    for absent in ["a/day2/IMG_1.png", tmp_path / "new/a/day1/IMG_1.png"]:
        with pytest.raises(HandfulError, match="has no photo"):
            handful.update(model, remove=absent)
    model = handful.update(model, add={"a": tmp_path / "new"})
    for photo in model.photos:
        rest = handful.update(model, remove=photo.name).photos
        assert {each.digest for each in model.photos} - {each.digest for each in rest} == {
            photo.digest
        }


def test_a_private_model_stays_private(cli, model_file):
    model_file.chmod(0o600)
    assert cli("update", model_file, "--remove-class", "kind09/")[0] == 0
    assert model_file.stat().st_mode & 0o777 == 0o600
