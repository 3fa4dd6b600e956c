"""Label tables as people and spreadsheets save them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook
from pictures import picture

from handful import HandfulError
from handful.data import spreadsheets
from handful.data.gathering import gather

LABELS = {"0001.JPG": "café", "0002.JPG": "café", "sub/IMG_3.JPG": "dog"}
CLEAN = "file,label\n0001.JPG,café\n0002.JPG,café\nsub/IMG_3.JPG,dog\n"


@pytest.fixture(autouse=True)
def pile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pile/sub").mkdir(parents=True)
    for index, name in enumerate([*LABELS, "unlabelled.jpg"]):
        picture(index, 0).save(f"pile/{name}")


def labels(*arguments, **options):
    return {each.short_name: each.label for each in gather(*arguments, **options).examples}


def table(text, encoding="utf-8"):
    Path("labels.csv").write_bytes(text.encode(encoding))
    return "labels.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_dialects(encoding, delimiter, line_end):
    text = CLEAN.replace(",", delimiter).replace("\n", line_end)
    assert labels("pile", table(text, encoding)) == LABELS


@pytest.mark.parametrize(
    "text",
    [
        "Species, 2026\n\nSpecies;File name;Notes\ncafé ;0001.jpg;\n;;\ncafé;0002.jpg;,\ndog;img_3",
        "sep=,\nImageID, Class\n1, café\n2, café\nsub\\IMG_3.JPG, dog\n",
        "0001.JPG,café\n0002.JPG,café\nIMG_3.JPG,dog\n",
        "Datei,Art\nC:\\Fotos\\0001.JPG,café\n./0002.JPG,café\n/mnt/sub/IMG_3.JPG,dog\n",
        ",photo,animal\n2,0001.JPG,café\n1,0002.JPG,café\n3,IMG_3.JPG,dog\n",
        "id,file,class id,label\n2,1,1,café\n1,2,1,café\n3,IMG_3,2,dog\n4,gone,,\n",
    ],
    ids=["titled", "numbers", "no header", "other words", "row numbers", "rival columns"],
)
def test_layouts_and_ways_to_name_a_file(text):
    assert labels("pile", table(text)) == LABELS


def test_a_workbook():
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in ["Survey"], [], ["Grade", "Photo"], [1.0, 1], [None, 2], [2.5, "IMG_3"]:
        sheet.append([None, *row])
    sheet.merge_cells("B4:B5")
    book.save("labels.xlsx")
    assert labels("pile", "labels.xlsx") == dict(zip(LABELS, ["1", "1", "2.5"], strict=True))
    book.copy_worksheet(sheet)
    book.save("labels.xlsx")
    with pytest.raises(HandfulError, match="several sheets"):
        gather("pile", "labels.xlsx")


def test_corrected_predictions():
    Path("pile").rename("=pile")
    text = (
        "path,label,best_guess,confidence,status\n'=pile/0001.JPG,'-1,dog,0.9,ok\n"
        f"{Path.cwd()}/=pile/sub/IMG_3.JPG,dog,dog,0.5,unknown\n'=pile/0002.JPG,,dog,0.5,unknown\n"
    )
    expected = {"0001.JPG": "-1", "sub/IMG_3.JPG": "dog"}
    assert labels(Path("=pile").absolute(), table(text)) == expected
    assert labels(shutil.make_archive("a", "zip", base_dir="=pile"), table(text)) == expected


@pytest.mark.parametrize("rows", ["", "pile/0001.JPG,\npile/0002.JPG\n"])
def test_a_table_with_no_labels_yet(rows):
    assert labels("pile", table(f"path,label\n{rows}"), at_least=0) == {}
    with pytest.raises(HandfulError, match="none of these photos has a label"):
        gather("pile", "labels.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "gone.jpg,dog\n,dog", r"no photo: 'gone.jpg' \(row 5\), '' \(row 6\)"),
        (CLEAN.replace("label\n", "label\nimage 9,class A\n"), "no photo: 'image 9'"),
        (CLEAN + "twin.png,dog", r"several photos: 'twin.png' \(row 5"),
        (CLEAN + "other/0001.JPG,café", "no photo: 'other/0001.JPG'"),
        (CLEAN + "0001.jpg,dog", "same photo is in two classes"),
        (CLEAN + "unlabelled.jpg,Dog", "'Dog' and 'dog'"),
        (CLEAN + "unlabelled.jpg,#N/A", "row 5 .*#N/A"),
        (CLEAN + "unlabelled.jpg,dog, small", "row 5 .*more cells"),
        (CLEAN.replace(",café", ',"café', 1), "stray quote"),
        (CLEAN.replace("label", "notes"), "no column of labels"),
        ("file,colour,shape\n0001.JPG,red,round", "several columns.*'colour', 'shape'"),
        ("", "is empty"),
    ],
)
def test_a_doubtful_table_names_the_cause(text, cause):
    for index, name in enumerate(["pile/a/twin.png", "pile/b/twin.png", "other/0001.JPG"]):
        Path(name).parent.mkdir()
        picture(index, 1).save(name)
    with pytest.raises(HandfulError, match=cause):
        gather("pile", table(text))


def test_files_that_are_no_tables(monkeypatch):
    Path("cut.xlsx").write_bytes(b"PK\3\4")
    for name, cause in ("cut.xlsx", "damaged"), ("gone.csv", "No such"), ("pile/0001.JPG", "text"):
        with pytest.raises(HandfulError, match=cause):
            gather("pile", name)
    monkeypatch.setattr(spreadsheets, "MAX_TABLE_MB", 0)
    with pytest.raises(HandfulError, match="over the limit"):
        gather("pile", table(CLEAN))


def test_mappings_and_data_frames():
    frame = pd.DataFrame({"File": [*LABELS, "unlabelled.jpg"], "Class": [*LABELS.values(), None]})
    for given in LABELS, frame, frame.set_index("File"), pd.Series(LABELS):
        assert labels("pile", given) == LABELS
    frame["File"] = "pile/" + frame["File"]
    paths = dict(zip(frame["File"], LABELS.values(), strict=False))
    expected = gather("pile", LABELS).fingerprint
    for given in [frame], [frame, "Class"], [paths], [list(paths)[::-1], paths]:
        assert gather(*given).fingerprint == expected
    assert gather(frame[["File"]][:3], frame[["Class"]][:3]).fingerprint == expected


def test_groups_in_every_form():
    groups = dict(zip(LABELS, ["7", "7", None], strict=True))
    frame = pd.DataFrame({"path": [f"pile/{name}" for name in LABELS], "label": LABELS.values()})
    with_sites = frame.assign(site=[7, 7, None])
    with_sites.rename(columns={"site": "Group"}).to_excel("labels.xlsx")
    for given in [
        ("pile", "labels.xlsx"),
        ("pile", LABELS, groups | {"unlabelled.jpg": "8"}),
        ("pile", with_sites, "site"),
        (with_sites, None, "site"),
        (frame, None, [7, 7, None]),
        (frame["path"], frame["label"], with_sites["site"]),
    ]:
        found = {Path(each.photo).name: each.group for each in gather(*given).examples}
        assert found == {Path(name).name: group for name, group in groups.items()}
    with pytest.raises(HandfulError, match="3 photos but 2 groups"):
        gather(frame, None, [1, 2])
    with pytest.raises(HandfulError, match="no order"):
        gather("pile", LABELS, [1, 2, 3])
