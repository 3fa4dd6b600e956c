"""Kill fit, update, sort and pretrain at random moments, and check what they leave behind.

python benchmarks/kills.py DATA
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measure import CONV4, copy_classes, record, some

import handful
from handful.data.formats import SUFFIXES
from handful.nn.encoders.loading import WEIGHTS, load_encoder

scratch = tempfile.TemporaryDirectory()
work, rng = Path(scratch.name), np.random.default_rng(0)
os.environ["HANDFUL_CACHE"] = str(work / "cache")
steel = Path(sys.argv[1]) / "neu-steel"
paths = some(steel, "*", 6, 0, 8)
for name, members in [("all", paths), ("old", paths[:32]), ("new", paths[32:])]:
    copy_classes(members, work / name)


def start(*arguments):
    command = [sys.executable, "-m", "handful", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finish(*arguments):
    began = time.perf_counter()
    assert start(*arguments).wait() == 0
    return time.perf_counter() - began


def kill(command, delay):
    """Whether it was still running."""
    time.sleep(delay)
    command.kill()
    return command.wait() != 0


def answers(path):
    return [each.probabilities for each in handful.load(path).predict(work / "new")]


def forget_features():
    shutil.rmtree(work / "cache/features", ignore_errors=True)


model, kills = work / "model", {"fit": 0, "update": 0, "sort --move": 0, "pretrain": 0}
finish("fit", work / "old", "-o", work / "before", "--backbone", CONV4)
finish("fit", work / "all", "-o", work / "after", "--backbone", CONV4)
before, after = answers(work / "before"), answers(work / "after")
commands = {
    "fit": ["fit", work / "all", "-o", model, "--backbone", CONV4],
    "update": ["update", model, "--add", work / "new"],
}
for name, command in commands.items():
    seconds = None
    while kills[name] < 22:
        shutil.copy(work / "before", model)
        forget_features()
        if seconds is None:
            seconds = finish(*command)
            continue
        kills[name] += kill(start(*command), rng.uniform(0.4, 1) * seconds)  # past the imports
        assert answers(model) in (before, after)
        finish(*command)  # with whatever the kill left in the cache
        assert answers(model) == after

forget_features()
pair = [start("fit", work / "all", "-o", work / name, "--backbone", CONV4) for name in "ab"]
assert [command.wait() for command in pair] == [0, 0]
assert answers(work / "a") == answers(work / "b") == after


def contents(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if path.suffix in SUFFIXES)
    return {path.relative_to(work): path.read_bytes() for path in found}


# The photos are on another disk where there is one, so that a move is a copy and a deletion.
with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as other:
    (work / "elsewhere").symlink_to(other)
    out, unbroken = work / "sorted", None
    while kills["sort --move"] < 50:
        pile = work / ("elsewhere/pile" if kills["sort --move"] % 2 else "pile")
        for folder in pile, out:
            shutil.rmtree(folder, ignore_errors=True)
        originals = Counter(contents(shutil.copytree(steel, pile)).values())
        sort = ["sort", work / "after", pile, "-o", out, "--move"]
        if unbroken:
            command, moved = start(*sort), rng.integers(originals.total())
            while command.poll() is None and sum(1 for _ in out.glob("[!.]*/*")) <= moved:
                time.sleep(0.0005)
            kills["sort --move"] += kill(command, 0) and bool(contents(pile))
            assert Counter(contents(pile, out).values()) >= originals
        finish(*sort)
        unbroken = unbroken or contents(out)
        assert not contents(pile) and contents(out) == unbroken
        assert Counter(unbroken.values()) == originals

pretrain = ["pretrain", steel, "--size", 32, "--epochs", 30, "--window", 0, "-o"]
finish(*pretrain, work / "unbroken")
run = work / "run"
while kills["pretrain"] < 6:
    began, command = time.time(), start(*pretrain, run)
    while not (run / "run.json").exists() or (run / "run.json").stat().st_mtime < began:
        assert command.poll() is None, "the run ended before it could be killed six times"
        time.sleep(0.02)
    kills["pretrain"] += kill(command, rng.uniform(0, 0.8))
    if (run / WEIGHTS).exists():
        load_encoder(run)
finish(*pretrain, run)
assert load_encoder(run).fingerprint() == load_encoder(work / "unbroken").fingerprint()
record("kills", survived=kills)
