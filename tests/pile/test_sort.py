import csv
import errno
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from pictures import picture
from PIL import Image

import handful
from handful import HandfulError
from handful.pile import sorting
from handful.trust.assessment import Assessment, Outcome
from handful.trust.selection import Answers, Standard


@pytest.fixture
def pile(tmp_path):
    """Two days' photos with the same names, one of none of the classes, and a broken one."""
    for day, first in ("monday", 100), ("tuesday", 200):
        (tmp_path / "pile" / day).mkdir(parents=True)
        for index in range(6):
            picture(9 + index % 3, first + index).save(tmp_path / f"pile/{day}/IMG_{index}.png")
    Image.new("RGB", (40, 40)).save(tmp_path / "pile/black.png")
    (tmp_path / "pile/broken.jpg").write_bytes(b"\xff\xd8 cut short")
    return tmp_path / "pile"


def files(folder):
    found = (path for path in folder.rglob("*") if path.suffix in (".png", ".jpg"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_every_photo_is_copied_once_and_counted(cli, model_file, pile, tmp_path):
    before, out = files(pile), tmp_path / "out"
    status, text, err = cli("sort", model_file, pile, "-o", out, "--accuracy", "0")
    assert status == 0 and "Filed 12 of 14" in text and "broken.jpg" in err
    assert files(pile) == before and Counter(files(out).values()) == Counter(before.values())
    folders = Counter(name.split("/")[0] for name in files(out))
    assert folders == {"kind09": 4, "kind10": 4, "kind11": 4, "_unknown": 1, "_unreadable": 1}
    rows = list(csv.DictReader((out / "answers.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 14
    assert all(
        Path(row["path"]).read_bytes() == (out / row["sorted_to"]).read_bytes() for row in rows
    )


def test_a_dry_run_changes_nothing_and_foretells_the_run(model, pile, tmp_path):
    foretold = handful.sort(model, pile, tmp_path / "out", move=True, dry_run=True)
    assert not (tmp_path / "out").exists() and len(files(pile)) == 14
    assert handful.sort(model, pile, tmp_path / "out", move=True).photos == foretold.photos
    assert not files(pile)


@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize("survives", [0, 5, 13])
def test_a_repeat_finishes_an_interrupted_job(model, pile, tmp_path, monkeypatch, move, survives):
    handful.sort(model, pile, tmp_path / "unbroken")
    place, left = sorting.place, iter(range(survives))

    def until_killed(*paths, move):
        if next(left, None) is None:
            raise KeyboardInterrupt
        place(*paths, move=move)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sorting, "place", until_killed)
        handful.sort(model, pile, tmp_path / "out", move=move)
    for _ in range(2):
        assert len(handful.sort(model, pile, tmp_path / "out", move=move).photos) == 14
        assert files(tmp_path / "out") == files(tmp_path / "unbroken")
    assert [path.name for path in (tmp_path / "out").glob("*.csv")] == ["answers.csv"]


def test_moving_to_another_disk_and_through_links(model, pile, tmp_path, monkeypatch):
    (pile / "link.png").symlink_to("monday/IMG_0.png")
    (pile / "monday again").symlink_to("monday")
    rename, contents = Path.rename, Counter(files(pile).values())

    def within_one_disk(source, target):
        if source.is_relative_to(pile):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", within_one_disk)
    assert not handful.sort(model, pile, tmp_path / "out", move=True).failures
    assert not files(pile) and Counter(files(tmp_path / "out").values()) == contents


def test_nothing_in_the_output_is_overwritten(model, pile, tmp_path):
    (out := tmp_path / "out/kind09").mkdir(parents=True)
    theirs = [out / "IMG_0.png", out.parent / "answers.csv"]
    for path in theirs:
        path.write_text("mine")
    result = handful.sort(model, pile, out.parent, accuracy=0)
    assert [path.read_text() for path in theirs] == ["mine"] * 2
    assert (result.table.name, len(files(out))) == ("answers (2).csv", 5)


def test_an_output_inside_the_pile_is_not_sorted_again(model, pile):
    for _ in range(2):
        assert len(handful.sort(model, pile, pile / "sorted").photos) == 14
    with pytest.raises(HandfulError, match="another model or accuracy"):
        handful.sort(model, pile, pile / "sorted", accuracy=0.5)
    with pytest.raises(HandfulError, match="cannot be the pile itself"):
        handful.sort(model, pile, pile)


def test_the_doubtful_can_be_sorted_again(model, pile, tmp_path):
    out = tmp_path / "out"
    assert handful.sort(model, pile, out, accuracy=0.9999999).counts["_doubtful"]
    handful.sort(model, out / "_doubtful", out, accuracy=0, move=True)
    assert not files(out / "_doubtful") and len(files(out)) == 14


def test_a_zip_is_copied_from_but_never_moved(model, pile, tmp_path):
    archive = shutil.make_archive(tmp_path / "pile", "zip", pile)
    assert (
        handful.sort(model, archive, tmp_path / "a").counts
        == handful.sort(model, pile, tmp_path / "b").counts
    )
    with pytest.raises(HandfulError, match="out of a zip"):
        handful.sort(model, archive, tmp_path / "c", move=True)


def test_any_class_name_stays_one_folder_inside_the_output(backbone, tmp_path):
    names, photos = ["../up", "con", "_unknown", "a:b."], [picture(kind, 0) for kind in range(4)]
    (tmp_path / "pile").mkdir()
    for index, photo in enumerate(photos):
        photo.save(tmp_path / f"pile/{index}.png")
    model = handful.fit(photos, names, backbone=backbone)
    result = handful.sort(model, tmp_path / "pile", tmp_path / "out", accuracy=0)
    assert set(result.counts) == {"%2E.%2Fup", "_con", "_unknown (2)", "a%3Ab%2E"}
    assert "too few to promise" in handful.sort(model, tmp_path / "pile", tmp_path / "b").caveat


def test_what_nobody_checked_is_not_learnt_from(model, photos, pile, backbone, tmp_path):
    shutil.copytree(photos, pile / "taught")
    handful.sort(model, pile, out := tmp_path / "out", accuracy=0)
    assert handful.fit(out, backbone=backbone).photos == model.photos
    (out / "kind09/IMG_0.png").rename(out / "kind10/corrected.png")
    (out / "kind11").rename(out / "renamed")
    assert len(handful.fit(out, backbone=backbone).photos) == 16


def test_a_repeat_keeps_corrections_and_restores_what_is_missing(model, pile, tmp_path):
    handful.sort(model, pile, out := tmp_path / "out", accuracy=0)
    (out / "kind09/IMG_0.png").rename(out / "kind10/corrected.png")
    corrected = files(out)
    (out / "kind11/IMG_2.png").unlink()
    (out / ".unchecked").unlink()
    (pile / "clip.mov").write_text("a video")
    result = handful.sort(model, pile, out, accuracy=0, move=True)
    assert files(out) == corrected and not (out / ".unchecked").exists()
    assert result.left == [pile / "clip.mov"]


def test_an_earlier_output_is_no_part_of_the_pile(model, pile):
    handful.sort(model, pile, pile / "first")
    assert len(handful.sort(model, pile, pile / "second", move=True).photos) == 14
    assert len(files(pile / "first")) == 14


def test_a_share_that_held_out_photos_contradict_is_not_promised():
    def assessment(wrong):
        guesses = "b" * wrong + "a" * (60 - wrong)
        return Assessment("ab", [Outcome("", "a", "", each, 0.99, 0.5, False) for each in guesses])

    assert Standard().caveat(assessment(wrong=2)) is None
    assert "scored 75%" in Standard().caveat(assessment(wrong=15))


def answers(confidences, guess=0):
    chances = np.column_stack([confidences, 1 - np.array(confidences)])
    rows = np.where(np.reshape(guess, (-1, 1)), chances[:, ::-1], chances)
    return Answers(rows, np.ones(len(rows)), np.ones(len(rows), bool))


@pytest.mark.parametrize("share", [0.9, 0.95, 0.99])
def test_calibrated_answers_are_filed_at_the_asked_share(share):
    rng = np.random.default_rng(0)
    confidences = 1 - 0.5 * rng.random(20_000) ** 2
    filed = Standard(share).met_by(answers(confidences), Assessment("ab", []))
    assert (rng.random(20_000) < confidences)[filed].mean() == pytest.approx(share, abs=0.006)


def test_one_class_can_be_stricter():
    found, assessment = answers([0.999, 0.93, 0.999, 0.93], [0, 0, 1, 1]), Assessment("ab", [])
    assert Standard().met_by(found, assessment).all()
    assert Standard(stricter={"b": 0.99}).met_by(found, assessment).tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--accuracy", "sure"], "as in 95%"),
        (["--accuracy", "100%"], "under 100%"),
        (["--stricter", "dog", "99"], "no class 'dog'"),
    ],
)
def test_a_bad_standard_is_refused_before_anything_is_written(
    cli, model_file, pile, tmp_path, options, cause
):
    status, _, err = cli("sort", model_file, pile, "-o", tmp_path / "out", *options)
    assert status == 1 and cause in err and not (tmp_path / "out").exists()
