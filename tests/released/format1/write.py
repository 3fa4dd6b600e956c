"""How the files beside this one were written, by commit d661bbe. They must never be rewritten."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from pictures import write_classes

import handful
from handful.encoders.loading import load_encoder
from handful.training import loop
from handful.training.recipes import Recipe

HERE = Path(sys.argv[1])
RECIPE = Recipe(size=32, epochs=3, batch_size=8, val_episodes=5)

pictures = Path(tempfile.mkdtemp())
write_classes(pictures / "data/train", range(3), 6)
write_classes(pictures / "data/val", range(6, 8), 4)
write_classes(pictures / "photos", [9, 10, 11], 4)
write_classes(pictures / "new", [9, 10, 11, 4], 2, first=100)
shutil.make_archive(str(HERE / "pictures"), "zip", pictures)

finished = loop.pretrain(pictures / "data", HERE / "finished", RECIPE)
shutil.rmtree(HERE / "finished/last", ignore_errors=True)
save = loop.Trainer.save


def stop_after_one_epoch(trainer, run, folder):
    save(trainer, run, folder)
    if run.epochs:
        raise KeyboardInterrupt


try:
    with patch.object(loop.Trainer, "save", stop_after_one_epoch):
        loop.pretrain(pictures / "data", HERE / "unfinished", RECIPE)
except KeyboardInterrupt:
    pass


def answers(model):
    found = model.predict(pictures / "new")
    return [each.as_dict() | {"path": Path(each.path).name} for each in found]


expected = {"losses": [epoch.loss for epoch in finished.epochs]}
expected["weights"] = load_encoder(HERE / "finished").fingerprint()
for name, options in {
    "plain": {},
    "base": {"base": pictures / "data"},
    "tuned": {"base": pictures / "data", "method": "fine-tune:steps=3"},
}.items():
    model = handful.fit(pictures / "photos", backbone=HERE / "finished", **options)
    handful.save(model, HERE / f"{name}.handful")
    expected[name] = {"answers": answers(model)}
    if not model.tuned:
        updated = handful.update(model, add={"kind04": pictures / "new/kind04"})
        expected[name]["updated"] = answers(updated)
(HERE / "expected.json").write_text(json.dumps(expected) + "\n")
