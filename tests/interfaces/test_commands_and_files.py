"""Tables and zips through the commands, and what must neither leak nor be lost."""

import csv
import io
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from pictures import picture, write_classes

import handful
from handful.report.text import describe_model


@pytest.fixture
def fit(cli, backbone, tmp_path):
    return lambda *arguments: cli("fit", *arguments, "-o", tmp_path / "m", "--backbone", backbone)


def test_a_table_and_a_zip_give_the_model_that_folders_do(fit, model, photos, new_photos, tmp_path):
    (flat := tmp_path / "flat").mkdir()
    picture(3, 0).save(flat / "unlabelled.png")
    lines = [f"{shutil.copy(path, flat)};{path.parent.name}\n" for path in photos.glob("*/*")]
    (tmp_path / "labels.csv").write_text("File;Class\n" + "".join(lines))
    archive = shutil.make_archive(tmp_path / "photos", "zip", photos)
    expected = [answer.probabilities for answer in model.predict(new_photos)]
    for source in [flat, "--labels", tmp_path / "labels.csv"], [archive]:
        assert fit(*source)[0] == 0
        found = handful.load(tmp_path / "m").predict(new_photos)
        assert [answer.probabilities for answer in found] == expected


def test_corrected_predictions_evaluate_and_update(cli, model_file, new_photos, tmp_path):
    table = tmp_path / "answers.csv"
    table.write_text(cli("predict", model_file, new_photos)[1].replace(",kind11,", ",other,", 2))
    assert (
        "lacks their classes (other)"
        in cli("evaluate", model_file, new_photos, "--labels", table)[1]
    )
    assert (
        "New classes: other" in cli("update", model_file, "--add", new_photos, "--labels", table)[1]
    )


def test_no_folder_above_the_photos_reaches_a_model_or_a_report(
    cli, model_file, tmp_path, monkeypatch
):
    home = write_classes(tmp_path / "ada-lovelace", [9, 10], 2, first=300)
    picture(9, 400).save(home / "kind10/mistake.png")
    cli("evaluate", model_file, home, "--report", tmp_path / "report.html")
    picture(9, 401).save(home / "tom.png")
    monkeypatch.chdir(home)
    cli("update", model_file, "--add-to", "cat", "tom.png")
    assert b"tom.png" in model_file.read_bytes() and b"lovelace" not in model_file.read_bytes()
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "mistake.png" in report and "lovelace" not in report


def test_fit_does_not_undo_an_update_unless_forced(fit, cli, photos, new_photos, tmp_path):
    assert [fit(source)[0] for source in (new_photos, photos)] == [0, 0]
    cli("update", tmp_path / "m", "--add-to", "kind09", new_photos / "kind09/9-100.png")
    status, _, err = fit(photos)
    assert status == 1 and "9-100.png" in err and len(handful.load(tmp_path / "m").photos) == 16
    assert fit(photos, "--force")[0] == 0 and len(handful.load(tmp_path / "m").photos) == 15


def test_the_report_is_written_even_if_nobody_reads_the_output(model, photos, backbone, tmp_path):
    files = ["-o", tmp_path / "m", "--report", tmp_path / "r.html", "--backbone", backbone]
    command = [sys.executable, "-u", "-m", "handful", "fit", photos, *files]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0 and (tmp_path / "r.html").exists()


def test_a_carriage_return_in_a_name_stays_in_its_row(cli, model_file, tmp_path):
    picture(9, 0).save(path := tmp_path / "a\rb.png")
    _, (name, *_) = csv.reader(io.StringIO(cli("predict", model_file, path)[1], newline=""))
    assert name == str(path)


def test_an_output_that_ends_in_a_slash_is_refused(cli, photos, tmp_path):
    status, _, err = cli("fit", photos, "-o", f"{tmp_path}/models/")
    assert status and "is a folder" in " ".join(err.split()) and not (tmp_path / "models").exists()


def test_python_refuses_a_folder_as_a_file_too(model, tmp_path):
    for write in model.save, model.export:
        with pytest.raises(handful.HandfulError, match="is a folder"):
            write(f"{tmp_path}/models/")


def test_a_likely_slip_of_the_pen_is_pointed_out(backbone):
    labels = ["cardboard"] * 4 + ["cardbord"] + ["glass"] * 4
    model = handful.fit(
        [picture(9 + (row > 4), row) for row in range(9)], labels, backbone=backbone
    )
    assert "Is 'cardbord' (1 labelled) a slip for 'cardboard'?" in describe_model(model)


def test_labels_follow_their_photos_in_any_container(model, photos, backbone):
    paths = sorted(photos.glob("*/*"))
    column = pd.Series({str(path): path.parent.name for path in reversed(paths)})
    by_class = {folder.name: list(folder.iterdir()) for folder in photos.iterdir()}
    for arguments in (paths, column), (by_class,):
        assert handful.fit(*arguments, backbone=backbone).photos == model.photos
    with pytest.raises(handful.HandfulError, match="a set has no order"):
        handful.fit(set(paths), list(column))
