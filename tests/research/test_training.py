import json
import subprocess
import sys

import pytest
import torch

from handful import HandfulError
from handful.benchmark.runner import Protocol, benchmark
from handful.data.splits import read_split
from handful.nn.devices import on_device
from handful.nn.encoders.loading import load_encoder
from handful.storage import sole_writer
from handful.training import loop
from handful.training.aids import Teacher
from handful.training.loop import pretrain
from handful.training.objective import LOSSES
from handful.training.optimizers import orthogonalise
from handful.training.pixels import cached_pixels
from handful.training.recipes import RECIPES, Recipe
from handful.training.run import Epoch, Run
from handful.training.validation import Validation, should_stop

TINY = {"size": 32, "epochs": 3, "batch_size": 24, "val_episodes": 10}
OPTIONS = [text for key, value in TINY.items() for text in (f"--{key.replace('_', '-')}", value)]


@pytest.mark.parametrize("loss", list(LOSSES))
def test_every_loss_falls(data, tmp_path, loss):
    run = pretrain(data, tmp_path, Recipe(**TINY, loss=loss, scale=2).replace(epochs=4))
    assert run.epochs[-1].loss < 0.9 * run.epochs[0].loss
    assert sorted(path.name for path in tmp_path.glob("*.*")) == [
        "curve.png",
        "encoder.safetensors",
        "run.json",
    ]


@pytest.mark.parametrize("name", RECIPES)
def test_a_named_recipe_keeps_all_but_the_given_settings(cli, data, tmp_path, name):
    status, out, _ = cli("pretrain", data, "-o", tmp_path, "--recipe", name, *OPTIONS)
    assert status == 0 and "Did not stop early" in out
    settings = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert settings.items() >= (dict(RECIPES[name]) | TINY).items()


@pytest.mark.parametrize("victim", ["write_checkpoint", "write_encoder", "augment"])
def test_a_killed_run_ends_with_the_same_weights(data, tmp_path, monkeypatch, victim):
    recipe = Recipe(**TINY).replace(size=48, small_share=0.7)
    unbroken = pretrain(data, tmp_path / "unbroken", recipe)
    original, folder = getattr(loop, victim), tmp_path / "killed"

    def die_after_the_first_checkpoint(*arguments):
        result = original(*arguments)
        if (folder / "checkpoint.safetensors").exists():
            raise KeyboardInterrupt
        return result

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, victim, die_after_the_first_checkpoint)
        pretrain(data, folder, recipe)
    resumed = pretrain(data, folder, recipe)
    assert [each.loss for each in resumed.epochs] == [each.loss for each in unbroken.epochs]
    assert load_encoder(folder).fingerprint() == load_encoder(tmp_path / "unbroken").fingerprint()


def test_it_stops_early_and_keeps_the_best_epoch(data, tmp_path, monkeypatch):
    accuracies, fingerprints = iter([50, 70, 60, 55, 54, 53, 99]), []
    validate = loop.Trainer.validate

    def record(trainer, *arguments):
        fingerprints.append(trainer.encoder.fingerprint())
        return validate(trainer, *arguments)

    monkeypatch.setattr(Validation, "accuracy", lambda *_: next(accuracies))
    monkeypatch.setattr(loop.Trainer, "validate", record)
    run = pretrain(data, tmp_path, Recipe(**TINY).replace(epochs=20))
    assert (run.stopped_early, len(run.epochs), run.best_epoch) == (True, 6, 2)
    assert load_encoder(tmp_path).fingerprint() == fingerprints[1]
    assert load_encoder(tmp_path / "last").fingerprint() == fingerprints[-1]


def test_the_kept_statistics_are_those_of_plain_photos(data, tmp_path):
    pretrain(
        data, tmp_path, Recipe(**TINY, jitter=1, min_area=0.1).replace(epochs=1, batch_size=999)
    )
    standardise, block = load_encoder(tmp_path).cpu().blocks[0]
    pixels = torch.tensor(cached_pixels(read_split(data, "train"), 32))
    maps = torch.max_pool2d(block.conv(standardise(pixels)), 2)
    torch.testing.assert_close(block.norm.running_var, maps.var((0, 2, 3)), rtol=0.03, atol=0)


def test_the_window_scales_with_the_run():
    falling, paper = list(range(100, 0, -1)), RECIPES["associative-alignment"]
    assert should_stop(falling, paper) and not should_stop(falling[:99], paper)
    assert should_stop(falling[:10], paper.replace(epochs=40))
    assert not should_stop(falling, paper.replace(window=0))


def test_a_full_size_epoch_outranks_small_ones():
    epochs = [Epoch(size=s, loss=1, accuracy=a, seconds=1) for s, a in [(48, 70), (84, 60)]]
    assert Run(settings={}, epochs=epochs).best_epoch == 2


def test_an_output_that_holds_something_else_is_left_alone(data, tmp_path):
    recipe = Recipe(**TINY).replace(epochs=1)
    pretrain(data, tmp_path / "run", recipe)
    with pytest.raises(HandfulError, match=r"other settings \(seed\)"):
        pretrain(data, tmp_path / "run", recipe.replace(seed=1))
    with pytest.raises(HandfulError, match="holds something else"):
        pretrain(data, tmp_path, recipe)
    with sole_writer(tmp_path / "busy"), pytest.raises(HandfulError, match="another command"):
        pretrain(data, tmp_path / "busy", recipe)


def test_a_run_cannot_be_benchmarked_on_its_own_classes(data, tmp_path):
    pretrain(data / "test", tmp_path, Recipe(**TINY).replace(epochs=1), val=data)
    with pytest.raises(HandfulError, match="was trained on: kind09"):
        benchmark(data, tmp_path, ["prototypes"], Protocol(queries=2))


def test_orthogonalising_evens_out_singular_values():
    matrix = torch.randn(30, 8, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 9)
    values = torch.linalg.svdvals(orthogonalise(matrix))
    assert values.min() > 0.6 and values.max() < 1.25


@pytest.mark.parametrize("rank", [3, 16])
def test_orthogonalising_matches_the_plain_iteration(rank):
    torch.manual_seed(0)
    matrix = torch.randn(16, rank) @ torch.randn(rank, 144)
    plain = matrix / matrix.norm()
    for _ in range(5):
        gram = plain @ plain.T
        plain = 3.4445 * plain - 4.775 * gram @ plain + 2.0315 * gram @ gram @ plain
    torch.testing.assert_close(orthogonalise(matrix), plain, atol=1e-4, rtol=0)


def test_two_processes_under_torchrun(data, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = ["-m", "handful", "pretrain", data, "-o", tmp_path / "run", *OPTIONS, "--loss=cosmax"]
    if torch.cuda.device_count() == 1:
        pytest.skip("two processes need no GPU, or two")
    done = subprocess.run([*launcher, *map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Kept epoch") == 1
    run = Run.model_validate_json((tmp_path / "run/run.json").read_text())
    assert run.settings["processes"] == 2 and run.epochs[-1].loss < run.epochs[0].loss


def test_a_run_goes_on_from_another_and_remembers_what_both_saw(data, tmp_path):
    recipe = Recipe(**TINY).replace(epochs=1)
    pretrain(data, tmp_path / "first", recipe, val=data / "test")
    with pytest.raises(HandfulError, match="best epoch: kind09"):
        benchmark(data, tmp_path / "first", ["prototypes"], Protocol(queries=2))
    onward = recipe.replace(backbone=str(tmp_path / "first"), learning_rate=1e-9)
    pretrain(data / "val", tmp_path / "second", onward, val=data / "test")
    first, second = (load_encoder(tmp_path / name) for name in ("first", "second"))
    assert len(second.trained_on) == 9
    settings = Run.read(tmp_path / "second").settings
    assert (settings["backbone"], settings["start"]) == ("conv4", first.fingerprint())
    torch.testing.assert_close(second.blocks[1].conv.weight, first.blocks[1].conv.weight)


def test_one_process_runs_alone_inside_a_larger_slurm_job(monkeypatch):
    job = {"SLURM_NTASKS": "4", "SLURM_NTASKS_PER_NODE": "4", "SLURM_JOB_NAME": "job"}
    for name, value in job.items():
        monkeypatch.setenv(name, value)
    assert loop.launch().world_size == 1


@pytest.mark.parametrize("aid", [{"mixup": 1}, {"rotation": 1}])
def test_an_aid_changes_what_is_learnt(data, tmp_path, aid):
    plain = pretrain(data, tmp_path / "plain", Recipe(**TINY))
    aided = pretrain(data, tmp_path / "aided", Recipe(**TINY, **aid))
    assert aided.epochs[-1].loss < aided.epochs[0].loss != plain.epochs[0].loss


def test_a_student_grows_like_its_teacher_who_may_know_no_other_class(data, tmp_path):
    recipe = Recipe(**TINY, teacher=str(tmp_path / "teacher"), distillation=20)
    pretrain(data, recipe.teacher, Recipe(**TINY, seed=1), val=data / "test")
    pretrain(data, tmp_path / "student", recipe)
    pretrain(data, tmp_path / "alone", Recipe(**TINY))
    photos = read_split(data, "train")
    teacher, pixels = Teacher(tmp_path / "teacher", photos), on_device(cached_pixels(photos, 32))
    student, alone = (load_encoder(tmp_path / name) for name in ("student", "alone"))
    assert teacher.loss(student(pixels), pixels) < teacher.loss(alone(pixels), pixels)
    assert "kind09" in student.validated_on
    with pytest.raises(HandfulError, match="other photos than the base's, of kind00"):
        pretrain(data, tmp_path / "leaky", recipe, without=["kind00"])


def test_a_run_keeps_the_comparator_that_relationnet_needs(data, tmp_path):
    pretrain(
        data, tmp_path, Recipe(**TINY, loss="relation").replace(batch_size=40, epochs=30, window=0)
    )
    (result,) = benchmark(data, tmp_path, ["relationnet"], Protocol(queries=3, episodes=9))
    assert result.accuracy > 40
