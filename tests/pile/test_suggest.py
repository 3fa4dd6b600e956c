import csv
import os
from pathlib import Path

import pytest
from pictures import picture

import handful
from handful.data import images


@pytest.fixture
def pile(tmp_path):
    """Photos named after their kinds: three common ones, and a rare one."""
    (folder := tmp_path / "pile").mkdir()
    for kind, count in {9: 30, 10: 20, 11: 14, 1: 2}.items():
        for index in range(count):
            picture(kind, index).save(path := folder / f"{kind}-{index}.png")
            os.utime(path, (0, 0))
    return folder


def kind(path):
    return Path(path).name.split("-")[0]


def test_the_first_picks_span_the_pile(pile, backbone):
    assert {kind(path) for path in handful.suggest(pile, count=3, backbone=backbone)} == {
        "9",
        "10",
        "11",
    }


def test_a_rare_class_gets_found(pile, backbone):
    labels = {f"{each}-{index}.png": each for each in (9, 10, 11) for index in range(4)}
    assert "1" in map(kind, handful.suggest(pile, labels, 8, backbone=backbone))


def test_its_table_is_read_back_round_after_round(cli, pile, backbone, tmp_path):
    table, seen = tmp_path / "labels.csv", []
    for _ in range(3):
        earlier = ["--labels", table] if seen else []
        status, out, _ = cli("suggest", pile, "--count", 4, "--backbone", backbone, *earlier)
        rows = list(csv.DictReader(out.splitlines()))
        assert status == 0 and [row["label"] for row in rows] == [""] * 4
        seen += [row["path"] for row in rows]
        with table.open("a") as file:  # as `>>` does, heading and all
            file.write(
                "path,label\n" + "".join(f"{row['path']},{kind(row['path'])}\n" for row in rows)
            )
    assert len(set(seen)) == 12
    assert (
        "12 photos"
        in cli("fit", pile, "--labels", table, "-o", tmp_path / "m", "--backbone", backbone)[1]
    )


def test_a_scene_gets_one_pick_and_a_labelled_scene_none(backbone, tmp_path):
    for each in 9, 10, 11:
        for frame in range(3):
            picture(each, 0, 120).crop((frame, 0, 116 + frame, 116)).save(
                tmp_path / f"{each}-{frame}.png"
            )
    assert sorted(map(kind, handful.suggest(tmp_path, backbone=backbone))) == ["10", "11", "9"]
    later = handful.suggest(tmp_path, {"9-0.png": "a", "10-0.png": "b"}, backbone=backbone)
    assert list(map(kind, later)) == ["11"]


def test_a_second_round_opens_no_photo(pile, backbone, monkeypatch):
    first = handful.suggest(pile, backbone=backbone)
    monkeypatch.setattr(images, "open_file", None)
    assert handful.suggest(pile, backbone=backbone) == first


def test_unreadable_photos_are_named_and_passed_over(cli, pile, backbone, tmp_path):
    (pile / "empty.jpg").touch()
    status, out, err = cli("suggest", pile, "--count", 99, "--backbone", backbone)
    assert status == 0 and "empty.jpg" in err and "empty.jpg" not in out
    assert "not a folder" in cli("suggest", tmp_path / "nowhere")[2]


def test_append_follows_the_table_as_a_spreadsheet_saved_it(cli, pile, backbone, tmp_path):
    (table := tmp_path / "labels.csv").write_text(
        "Class;File\r\ncafé;9-0.png\r\nb;10-0.png", "utf-16"
    )
    cli("suggest", pile, "--labels", table, "--append", "--count", 3, "--backbone", backbone)
    _, first, second, *added = csv.reader(table.read_text("utf-8-sig").splitlines(), delimiter=";")
    assert (first, second) == (["café", "9-0.png"], ["b", "10-0.png"])
    assert [(label, Path(path).is_file()) for label, path in added] == [("", True)] * 3


def test_rows_appended_with_another_delimiter_are_not_dropped(pile, tmp_path):
    (table := tmp_path / "labels.csv").write_text("path;label\n9-0.png;a\n10-0.png;b\n9-1.png,a\n")
    with pytest.raises(handful.HandfulError, match=r"row 4 .* not split"):
        handful.fit(pile, table)
