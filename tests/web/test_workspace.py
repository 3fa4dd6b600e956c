import os
import shutil
from collections import Counter
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import picture

import handful
from handful import HandfulError
from handful.workspace.folder import Folder
from handful.workspace.workspace import Workspace


@pytest.fixture
def workspace(photos, backbone, tmp_path):
    with closing(Workspace(shutil.copytree(photos, tmp_path / "mine"), str(backbone))) as opened:
        yield opened


def contents(root):
    return Counter(path.read_bytes() for path in root.rglob("*") if path.is_file())


def in_sight(root):
    return {
        path: path.is_dir() or path.read_bytes() for path in root.glob("[!.]*/**/*")
    } | dict.fromkeys(root.glob("[!.]*"), True)


def test_its_model_is_the_one_that_fit_gives(workspace, backbone, tmp_path):
    folder = workspace.folder
    first, second = workspace.look(None).listing.classes["kind09"][:2]
    folder.move(first.id, "kind10")
    folder.remove(second.id)
    folder.rename_class("kind11", "étoile")
    picture(9, 50).save(tmp_path / "new.png")
    workspace.add(tmp_path / "new.png", "new.png", None)
    live, fitted = workspace.model(), handful.fit(folder.root, backbone=backbone)
    assert live.photos == fitted.photos and len(live.photos) == 14
    np.testing.assert_array_equal(live.head.weight, fitted.head.weight)


def test_it_follows_other_programs_and_names_what_it_leaves_out(workspace):
    root = workspace.folder.root
    workspace.look(None)
    (root / "kind09/broken.jpg").write_bytes(b"not a picture")
    shutil.copy(root / "kind09/9-0.png", root / "kind10/copy.png")
    picture(11, 60).save(root / "loose.png")
    snapshot = workspace.look(None)
    problems = {
        entry.name: snapshot.lesson.problems[entry.id]
        for entry in snapshot.listing.labelled
        if entry.id in snapshot.lesson.problems
    }
    assert problems == {
        "kind09/broken.jpg": "Cannot be read: empty, damaged or not a picture.",
        "kind09/9-0.png": "Left out, as the same photo is in kind09 and kind10.",
        "kind10/copy.png": "Left out, as the same photo is in kind09 and kind10.",
    }
    assert len(snapshot.lesson.model.photos) == 14
    assert [each.best_guess for each in snapshot.lesson.answers.values()] == ["kind11"]


EDITS = st.tuples(
    st.sampled_from(["add", "move", "remove", "restore", "create", "rename", "remove class"]),
    st.integers(0, 99),
    st.sampled_from(["a", "b", "c", None]),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(EDITS, min_size=8, max_size=25))
def test_no_sequence_of_edits_loses_a_file_and_all_can_be_undone(tmp_path_factory, edits):
    scratch = tmp_path_factory.mktemp("edits")
    folder = Folder(scratch / "photos")
    for name in "ab":
        folder.create_class(name)
        (folder.root / name / "same.png").write_text(name)
    (folder.root / "a/notes.txt").write_text("notes")
    expected, start = contents(folder.root), in_sight(folder.root)
    for step, (verb, pick, label) in enumerate(edits):
        listing = folder.listing()
        entries = listing.labelled + listing.unsorted + listing.removed
        id, other = entries[pick % len(entries)].id, "abc"[pick % 3]
        with suppress(HandfulError):
            match verb:
                case "add":
                    (scratch / "upload").write_text(str(step))
                    folder.add(scratch / "upload", "same.png", label)
                    expected[str(step).encode()] += 1
                case "move":
                    folder.move(id, label)
                case "remove" | "restore":
                    getattr(folder, verb)(id)
                case "create":
                    folder.create_class(other)
                case "rename":
                    folder.rename_class(other, label or "d")
                case "remove class":
                    folder.remove_class(other)
        assert contents(folder.root) == expected
    while folder.history.last != "Created b" or in_sight(folder.root) != start:
        folder.undo()  # raises if the history ends before the folder is as it was
    assert contents(folder.root) == expected


def test_swapped_classes_are_noticed_though_sizes_and_times_match(tmp_path, backbone):
    for name, kind in [("a", 9), ("b", 10)]:
        (tmp_path / name).mkdir()
        picture(kind, 0).save(tmp_path / name / "0.bmp")
        os.utime(tmp_path / name / "0.bmp", (0, 0))
    with closing(Workspace(tmp_path, str(backbone))) as workspace:
        assert workspace.model().predict(picture(9, 0))[0].best_guess == "a"
        for old, new in ["ac", "ba", "cb"]:
            workspace.folder.rename_class(old, new)
        assert workspace.model().predict(picture(9, 0))[0].best_guess == "b"


def test_a_class_may_be_called_test(tmp_path):
    Folder(tmp_path).create_class("test")
    assert list(Folder(tmp_path).listing().classes) == ["test"]


def test_a_removed_photo_returns_to_its_renamed_class(photos, tmp_path):
    folder = Folder(shutil.copytree(photos, tmp_path / "mine"))
    folder.remove(folder.listing().classes["kind09"][0].id)
    folder.rename_class("kind09", "new")
    folder.restore(folder.listing().removed[0].id)
    assert [len(each) for each in folder.listing().classes.values()] == [5, 5, 5]


def test_removing_a_class_can_be_undone(photos, tmp_path):
    folder = Folder(shutil.copytree(photos, tmp_path / "mine"))
    (folder.root / "kind09/holiday").mkdir()
    (folder.root / "kind09/9-0.png").rename(folder.root / "kind09/holiday/9-0.png")
    before = sorted((folder.root / "kind09").rglob("*"))
    folder.remove_class("kind09")
    assert "kind09" not in folder.listing().classes
    for entry in folder.listing().removed:
        folder.restore(entry.id)
    assert sorted((folder.root / "kind09").rglob("*")) == before


def test_removing_a_class_leaves_what_it_links_to(photos, tmp_path):
    folder = Folder(tmp_path)
    folder.create_class("linked")
    (tmp_path / "linked/elsewhere").symlink_to(photos / "kind09")
    folder.remove_class("linked")
    assert len(list((photos / "kind09").iterdir())) == 5
