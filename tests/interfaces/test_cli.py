import csv
import io
import json
import shutil
import subprocess
import sys

import pytest
from pictures import picture, write_class
from PIL import Image

from handful.cli import COMMANDS


def imported_by(*commands):
    """The modules that a fresh process has loaded after running some commands."""
    lists = [[str(word) for word in command] for command in commands]
    script = (
        f"import sys, handful.cli as c; [c.main(each) for each in {lists}]; print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_never_imports_torch():
    modules = imported_by(["--help"], *([name, "--help"] for name in COMMANDS))
    assert "handful.cli.pretrain" in modules and "torch" not in modules


def test_fit_and_predict_run_without_torch(model, photos, backbone, tmp_path):
    fit = ["fit", photos, "-o", tmp_path / "model", "--backbone", backbone]
    modules = imported_by(fit, ["predict", tmp_path / "model", photos])
    assert (tmp_path / "model").exists() and "handful.model.tables" in modules
    assert not {"torch", "sklearn"} & modules


def test_predict_marks_unreadable_rows_and_goes_on(cli, model_file, photos, tmp_path):
    (tmp_path / "empty.jpg").touch()
    status, out, err = cli("predict", model_file, tmp_path / "empty.jpg", photos / "kind10")
    header, bad, *good = csv.reader(io.StringIO(out))
    assert header == ["path", "label", "best_guess", "confidence", "status"]
    assert bad == [str(tmp_path / "empty.jpg"), "", "", "", "unreadable"]
    assert {(*row[1:3], row[4]) for row in good} == {("kind10", "kind10", "ok")}
    assert len(good) == 5 and status == 1 and "empty.jpg" in err


def test_predict_json(cli, model_file, photos):
    status, out, _ = cli("predict", model_file, photos / "kind10/10-3.png", "--json")
    (answer,) = json.loads(out)
    assert status == 0 and sum(answer["probabilities"].values()) == pytest.approx(1)
    assert answer["nearest"][0]["name"] == "kind10/10-3.png"


def test_fit_names_every_broken_file_and_writes_nothing(cli, photos, backbone, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    picture(9, 70, 200).save(folder / "kind09/cut.jpg")
    (folder / "kind09/cut.jpg").write_bytes((folder / "kind09/cut.jpg").read_bytes()[:1500])
    for names in [["cut.jpg"], ["cut.jpg", "empty1.png", "empty2.png"]]:
        for name, label in zip(names[1:], ["kind09", "kind10"], strict=False):
            (folder / label / name).touch()
        status, _, err = cli("fit", folder, "-o", tmp_path / "model", "--backbone", backbone)
        assert status == 1 and all(name in err.splitlines()[-1] for name in names)
    assert not (tmp_path / "model").exists()


def test_names_stay_intact_and_stay_text(cli, backbone, tmp_path):
    names = ["=1+1", "<script>alert(1)", 'a, "b"', "猫 café"]
    for kind, name in enumerate(names):
        write_class(tmp_path / "photos" / name, kind, 3)
        write_class(tmp_path / "new" / name, kind + 1, 2, first=9)
    model, report = tmp_path / "model", tmp_path / "report.html"
    cli("fit", tmp_path / "photos", "-o", model, "--backbone", backbone, "--report", report)
    rows = csv.DictReader(io.StringIO(cli("predict", model, tmp_path / "photos")[1]))
    assert {row["label"] for row in rows} == {"'=1+1", *names[1:]}
    answers = json.loads(cli("predict", model, tmp_path / "photos", "--json")[1])
    assert {answer["label"] for answer in answers} == set(names)

    fit_page = report.read_text(encoding="utf-8")
    cli("evaluate", model, tmp_path / "new", "--report", report)
    evaluation_page = report.read_text(encoding="utf-8")
    assert "data:image/jpeg" in evaluation_page
    for page in [fit_page, evaluation_page]:
        assert "<script" not in page and "&lt;script&gt;alert(1)" in page and "猫 café" in page


def test_an_output_that_holds_something_else_is_untouched(cli, photos, model_file, tmp_path):
    thesis = tmp_path / "thesis.txt"
    thesis.write_text("years of work")
    for command in [
        ["fit", photos, "-o", thesis],
        ["fit", photos, "-o", tmp_path],
        ["fit", photos, "-o", tmp_path / "new", "--report", thesis],
        ["evaluate", model_file, photos, "--report", thesis],
        ["export", model_file, "-o", thesis],
        ["export", model_file, "-o", model_file],
        ["demo", "-o", thesis],
    ]:
        status, _, err = cli(*command)
        assert status == 1 and "choose another output" in err
    assert thesis.read_text() == "years of work"


def test_an_export_may_replace_an_export(cli, model_file, tmp_path):
    assert [cli("export", model_file, "-o", tmp_path / "m.onnx")[0] for _ in range(2)] == [0, 0]


def test_the_demo_draws_its_answers(cli, backbone, tmp_path):
    for _ in range(2):
        status, out, _ = cli("demo", "-o", tmp_path / "demo.png", "--backbone", backbone)
    assert status == 0 and int(out.split(" of 120")[0].split()[-1]) > 60
    assert Image.open(tmp_path / "demo.png").size == (1000, 700)
