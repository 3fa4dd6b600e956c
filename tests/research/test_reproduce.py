import json
import shutil

import pytest
from pictures import write_class, write_classes

from handful.experiments import runner
from handful.experiments.definition import built_in, read_experiment
from handful.training.recipes import RECIPES

BIRDS = ["n01532829", "n01558993", "n01843383"]
OWN = """
title = "Mine"

[runs.tiny]
data = "cub"
recipe = { loss = "cosmax", size = 32, epochs = 1, val_episodes = 2 }

[[tables]]
title = "Two methods"
data = "cub"
shots = [1]
episodes = 4
rows = [
  { label = "Centroids", run = "tiny", published.conv4 = ["12.3 ± 0.4"] },
  { label = "TAT", run = "tiny", method = "tat:steps=3" },
]
"""


@pytest.fixture(scope="module")
def data_sets(tmp_path_factory):
    root = tmp_path_factory.mktemp("sets")
    for name, first in [("mini-imagenet", 0), ("cub-small", 20)]:
        write_classes(root / name / "train", range(first, first + 2), 10)
        write_classes(root / name / "val", range(first + 5, first + 10), 7)
        write_classes(root / name / "test", range(first + 10, first + 15), 16 if first else 12)
    for kind, name in enumerate(BIRDS, 2):
        write_class(root / "mini-imagenet/train" / name, kind, 10)
    return root


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return tmp_path_factory.mktemp("reproduced")


@pytest.fixture
def own(tmp_path):
    (tmp_path / "mine.toml").write_text(OWN, "utf-8")
    return tmp_path / "mine.toml"


@pytest.mark.parametrize(
    "name, backbone",
    [
        (name, backbone)
        for name in built_in()
        for backbone in sorted({"conv4", *read_experiment(name).backbones})
    ],
)
def test_every_experiment_passes_a_short_run(cli, data_sets, output, name, backbone):
    options = ["--data", data_sets, "-o", output, "--backbone", backbone, "--quick"]
    status, _, err = cli("reproduce", name, *options)
    assert status == 0, err
    experiment, stem = read_experiment(name), f"{name}-{backbone}-quick"
    sections = json.loads((output / f"{stem}.json").read_text("utf-8"))["sections"]
    assert (output / f"{stem}.png").exists() == (experiment.show != "table")
    for table, section in zip(experiment.tables, sections, strict=True):
        shown = {cell["label"] for cell in section["cells"]} or set(section["details"])
        assert shown == {row.label for row in table.rows}


def test_an_own_experiment_gives_the_benchmarks_figures(cli, data_sets, own, tmp_path):
    status, out, _ = cli("reproduce", own, "--data", data_sets, "-o", tmp_path)
    assert status == 0 and "12.3 ± 0.4" in out and "cub-small" in out
    cells = json.loads((tmp_path / "mine-conv4.json").read_text("utf-8"))["sections"][0]["cells"]
    methods = ["--method=prototypes", "--method=tat:steps=3", "--shots=1", "--episodes=4"]
    run = tmp_path / "runs/conv4-tiny"
    _, out, _ = cli("benchmark", data_sets / "cub-small", "--backbone", run, *methods, "--json")
    for cell, row in zip(cells, json.loads(out), strict=True):
        assert cell["measured"] | {"seconds_per_episode": row["seconds_per_episode"]} == row


def test_a_stray_duplicate_is_mentioned_once(cli, data_sets, own, tmp_path):
    train = shutil.copytree(data_sets / "cub-small", tmp_path / "sets/cub") / "train"
    shutil.copy(min((train / "kind20").iterdir()), train / "kind21/stray.png")
    status, _, err = cli("reproduce", own, "--data", tmp_path / "sets", "-o", tmp_path / "out")
    assert status == 0 and err.count("the same photo is in two classes") == 1


def test_finished_work_is_not_repeated(cli, data_sets, own, tmp_path, monkeypatch):
    _, first, _ = cli("reproduce", own, "--data", data_sets, "-o", tmp_path / "a")
    with monkeypatch.context() as patch:
        patch.setattr("handful.benchmark.runner.score_in_batches", lambda *_, **__: 1 / 0)
        patch.setattr("handful.training.loop.Trainer", None)
        assert cli("reproduce", own, "--data", data_sets, "-o", tmp_path / "a")[1] == first
    monkeypatch.setattr(runner, "pretrain", None)
    weights = ["--weights", tmp_path / "a/runs"]
    assert cli("reproduce", own, "--data", data_sets, "-o", tmp_path / "b", *weights)[0] == 0


@pytest.mark.parametrize(
    "old, new, cause",
    [("cosmax", "arcmax", "loss"), ("[runs.tiny]", '[runs.tiny]\nwithout = ["kind20"]', "base")],
)
def test_weights_of_another_run_are_refused(cli, data_sets, own, tmp_path, old, new, cause):
    cli("reproduce", own, "--data", data_sets, "-o", tmp_path)
    own.write_text(OWN.replace(old, new), "utf-8")
    options = ["--data", data_sets, "-o", tmp_path / "b", "--weights", tmp_path / "runs"]
    assert f"differs in its {cause}" in cli("reproduce", own, *options)[2]


@pytest.mark.parametrize("name", built_in())
def test_rows_stay_distinct_under_the_papers_schedules(name, tmp_path):
    place = runner.Runner(tmp_path, tmp_path, published=True)
    for table in read_experiment(name).tables:
        rows = {(row.run, row.epoch, row.average, place.method(row)) for row in table.rows}
        assert len(rows) == len(table.rows)


def test_left_out_classes_reach_neither_training_nor_alignment(data_sets, output):
    experiment, place = (
        read_experiment("alignment-cross-domain"),
        runner.Runner(data_sets, output, quick=True),
    )
    (table,), training = experiment.tables, experiment.runs["arcmax-no-birds"]
    run = place.train("arcmax-no-birds", {"arcmax-no-birds": training})
    testbed = place.testbed(table, table.rows[-1], training, run)
    assert (
        testbed.base_photos.classes == list(testbed.bank.encoder.trained_on) == ["kind00", "kind01"]
    )


def test_published_takes_the_papers_recipe_and_size():
    training = read_experiment("alignment-losses").runs["cosmax"]
    wanted = RECIPES["associative-alignment"].replace(loss="cosmax", backbone="resnet18", size=224)
    assert training.recipe_for("resnet18", None, published=True) == wanted


def test_the_list_has_every_experiment_with_its_cost(cli):
    _, out, _ = cli("reproduce", "--list")
    assert all(name in out for name in built_in()) and out.count("of training") == len(built_in())


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("tat:steps=3", "tat:stepz=3", "rows #2: unknown setting 'stepz'"),
        ('"TAT", run = "tiny"', '"TAT", run = "tinny"', "unknown run 'tinny'"),
        ("episodes = 4", "episode = 4", "episode: extra inputs"),
        ("shots = [1]", "shots = [1, 5]", "a published figure for each shot count"),
        ("shots = [1]", "shots = [9]", "9 shots and 15 queries need 24"),
        ('"cosmax"', '"cosmix"', "unknown loss 'cosmix'"),
        ('"Mine"', "Mine", "is not TOML"),
        ('data = "cub"\nshots', 'data = "birds"\nshots', "one folder called birds"),
        ('"TAT"', '"Centroids"', "the same label"),
        ("[runs.tiny]", '[runs.tiny]\nwithout = ["dodo"]', "leave out: dodo"),
        ("[runs.tiny]", '[runs."../tiny"]', "should match pattern"),
    ],
)
def test_a_bad_experiment_is_refused_before_training(cli, data_sets, own, old, new, cause):
    own.write_text(OWN.replace(old, new), "utf-8")
    status, _, err = cli("reproduce", own, "--data", data_sets, "-o", own.parent / "out")
    assert status == 1 and cause in err.splitlines()[-1]
    assert not (own.parent / "out").exists()


def test_a_file_from_notepad_reads_the_same(own):
    plain = read_experiment(str(own))
    own.write_text(OWN, "utf-8-sig", newline="\r\n")
    assert read_experiment(str(own)) == plain
