"""Every command of the base install, with the real default backbone. `.ci/base-install` runs it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

from pictures import write_classes

from handful import FewShotClassifier

HANDFUL = Path(sys.executable).with_name("handful")


def run(command, **environment):
    words = [HANDFUL, *command.split()]
    return subprocess.check_output(words, text=True, env=os.environ | environment)


def label_from_server(target, photo):
    command = [HANDFUL, "serve", target, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            address = next(
                found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line))
            )
            assert b"<script" in urlopen(address).read()
            return json.load(urlopen(f"{address}/predict", Path(photo).read_bytes()))["best_guess"]
        finally:
            server.terminate()


assert not find_spec("torch")
write_classes(Path("photos"), [9, 10, 11], 5)
write_classes(Path("new"), [9, 10, 11], 4, first=100)
write_classes(Path("more"), [4], 2)

assert "Expected accuracy" in run("fit photos -o my.handful --report fit.html")
answers = run("predict my.handful new")
assert sum(row["best_guess"] in row["path"] for row in csv.DictReader(answers.splitlines())) >= 11
assert json.loads(run("evaluate my.handful new --json --report new.html"))["accuracy"] > 0.9
assert len(run("suggest new --count 3").splitlines()) == 4
assert "of 12 photos" in run("sort my.handful new -o sorted")
run("export my.handful -o my.onnx")
assert int(re.search(r"(\d+) of 120", run("demo"))[1]) > 70
assert all(Path(name).stat().st_size for name in ["fit.html", "new.html", "my.onnx", "demo.png"])
assert FewShotClassifier().fit("photos").score("new") > 0.9
for target in ["my.handful", "photos"]:
    assert label_from_server(target, "photos/kind10/10-0.png") == "kind10"

# A machine that has never been online, given a folder of the weights.
Path("weights").mkdir()
shutil.copy(next(Path(os.environ["HF_HOME"]).rglob("model.safetensors")), "weights")
offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": "no-hub", "HANDFUL_CACHE": "no-cache"}
run("fit photos -o offline.handful --backbone weights", **offline)
assert run("predict offline.handful new", **offline) == answers

assert "New classes: kind04" in run("update my.handful --add more")

assert "Expected accuracy" in run("fit photos -o thorough.handful --thorough")
assert "New classes: kind04" in run("update thorough.handful --add more")
run("export thorough.handful -o thorough.onnx")
for name in ["my", "thorough"]:
    explained = json.loads(run(f"predict {name}.handful new --json --explain {name}-why"))
    assert sum(each["best_guess"] in each["path"] for each in explained) >= 11
    assert len(explained[0]["evidence"]) == 14
    assert len(list(Path(f"{name}-why").rglob("*.jpg"))) == 12
print("The base install works.")
