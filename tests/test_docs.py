"""The manual's examples run."""

import re
import shlex
import shutil
import subprocess
import sys
from ast import literal_eval
from pathlib import Path
from runpy import run_path

import pytest
from pictures import picture, write_classes

import handful
from handful import research
from handful.experiments.definition import read_experiment
from handful.model import backbones

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def model(photos, transformer):
    return handful.fit(photos, backbone=transformer)


@pytest.fixture
def users_folder(tmp_path, monkeypatch, model, photos, new_photos):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(backbones, "embedder_for", lambda *_, **__: model.support.embedder)
    for name, source in [("photos", photos), ("unsorted", new_photos), ("labelled", new_photos)]:
        shutil.copytree(source, name)
    write_classes(Path("pile"), [9, 10, 11], 15)
    write_classes(Path("more"), [1], 2)
    shutil.move("more/kind01", "more/ferret")
    Path("more/dog").mkdir()
    names = ["tom.jpg", "one-more.jpg", "more/dog/felix.jpg", "more/dog/blurry.jpg"]
    for index, name in enumerate(names):
        picture(9, 200 + index).save(name)
    handful.save(model, "my.handful")


def fill_in(table):
    filled = re.sub(r"(kind\d+).*,$", r"\g<0>\1", table.read_text("utf-8"), flags=re.MULTILINE)
    table.write_text(filled, "utf-8")


def run_commands(page, cli):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [line.split(" > ")[0] for line in lines if line.startswith("handful")]
    assert commands
    for command in commands:
        if "serve" not in command:  # test_server.py has those
            status, _, err = cli(*shlex.split(command, comments=True)[1:])
            assert status == 0, err
        if "--append" in command:
            fill_in(Path("labels.csv"))


@pytest.mark.parametrize(
    "page", ["README.md", "docs/index.md", "docs/photos.md", "docs/deployment.md"]
)
def test_examples_run(page, users_folder, cli):
    run_commands(page, cli)
    for block in blocks(page, "python"):
        exec(block, {})


def test_the_examples_of_a_pile_run(users_folder, cli, capsys):
    run_commands("docs/piles.md", cli)
    by_hand, on_a_cluster = blocks("docs/piles.md", "python")
    exec(by_hand, {"input": lambda question: re.search(r"kind\d+", question)[0]})
    assert "'kind09': 15" in capsys.readouterr().out
    Path("cluster.py").write_text(on_a_cluster)
    counts = dict(literal_eval(subprocess.check_output([sys.executable, "cluster.py"], text=True)))
    assert sum(counts.values()) == 45 and counts["kind09"] > 12


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    public = [f"{each.__name__}.{name}" for each in (handful, research) for name in each.__all__]
    assert sorted(re.findall(r"^::: (.*)", page, re.MULTILINE)) == sorted(public)


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
                ]
                assert anchor in slugs, (page.name, name, anchor)


@pytest.fixture
def researchers_folder(backbone, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for split, kinds in [("train", range(2)), ("val", range(2, 7)), ("test", range(7, 12))]:
        write_classes(Path("DATA", split), kinds, 20)
    Path("RUN").symlink_to(backbone)


def test_the_example_of_a_benchmark_runs(researchers_folder, capsys):
    exec(*blocks("docs/research.md", "python"), {})
    assert capsys.readouterr().out.count("| tat:steps=10") == 2


def test_parts_of_ones_own_work_from_every_interface(researchers_folder, cli, capsys):
    page = "docs/own-parts.md"
    parts, program = blocks(page, "python")
    Path("mine.py").write_text(parts)
    run_commands(page, cli)
    exec(program, {})
    assert "centred:share=1.0" in capsys.readouterr().out

    Path("mine.toml").write_text(*blocks(page, "toml"))
    Path("DATA").rename("mini-imagenet")
    command = "-m handful reproduce mine.toml --data . --quick"  # where nothing is registered yet
    assert "| Centred" in subprocess.check_output([sys.executable, *command.split()], text=True)


def test_the_example_of_an_experiment_is_valid(tmp_path):
    (tmp_path / "wide.toml").write_text(*blocks("docs/reproduce.md", "toml"))
    assert list(read_experiment(str(tmp_path / "wide.toml")).used_runs) == ["arcmax-short", "wide"]


def test_the_papers_page_shows_the_result_files():
    assert run_path(ROOT / "benchmarks/papers_page.py")["page"]() == (
        ROOT / "docs/tables.md"
    ).read_text("utf-8")
