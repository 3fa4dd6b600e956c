"""The manual's examples run."""

import re
import shlex
import shutil
from pathlib import Path
from runpy import run_path

import pytest
from pictures import picture, write_classes

import handful
from handful.experiments.definition import read_experiment
from handful.model import backbones

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def users_folder(tmp_path, monkeypatch, model, photos, new_photos):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(backbones, "embedder_for", lambda _: model.support.embedder)
    for name, source in [("photos", photos), ("unsorted", new_photos), ("labelled", new_photos)]:
        shutil.copytree(source, name)
    write_classes(Path("more"), [1], 2)
    shutil.move("more/kind01", "more/ferret")
    Path("more/dog").mkdir()
    names = ["tom.jpg", "one-more.jpg", "more/dog/felix.jpg", "more/dog/blurry.jpg"]
    for index, name in enumerate(names):
        picture(9, 200 + index).save(name)
    handful.save(model, "my.handful")


@pytest.mark.parametrize("page", ["README.md", "docs/photos.md", "docs/deployment.md"])
def test_examples_run(page, users_folder, cli):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [line.split(" > ")[0] for line in lines if line.startswith("handful")]
    commands = [each for each in commands if "serve" not in each]  # test_server.py has those
    assert commands
    for command in commands:
        status, _, err = cli(*shlex.split(command, comments=True)[1:])
        assert status == 0, err
    for block in blocks(page, "python"):
        exec(block, {})


def test_the_example_of_a_method_runs(data, backbone, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("DATA").symlink_to(data)
    Path("RUN").symlink_to(backbone)
    (block,) = blocks("docs/research.md", "python")
    exec(block, {"__name__": "example"})
    assert "cosine" in capsys.readouterr().out


def test_the_example_of_an_experiment_is_valid(tmp_path):
    (tmp_path / "wide.toml").write_text(*blocks("docs/reproduce.md", "toml"))
    assert list(read_experiment(str(tmp_path / "wide.toml")).used_runs) == ["arcmax-short", "wide"]


def test_the_papers_page_shows_the_result_files():
    assert run_path(ROOT / "benchmarks/papers_page.py")["page"]() == (
        ROOT / "docs/papers.md"
    ).read_text("utf-8")
