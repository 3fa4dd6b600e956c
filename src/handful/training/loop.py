"""The pre-training loop, on one process or, under torchrun, on many."""

import logging
import os
import time
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from torch import Tensor
from torch.optim.swa_utils import update_bn

from handful.data.labelled import LabelledPhotos
from handful.data.splits import apart_from, read_domain, read_split, refuse_overlap, sketch
from handful.errors import HandfulError
from handful.nn.devices import best_device, on_device
from handful.nn.encoders.convnets import NETWORKS
from handful.nn.encoders.encoder import Encoder
from handful.nn.encoders.loading import new_encoder, read_encoder, write_encoder
from handful.progress import progress_bar
from handful.storage import sole_writer
from handful.training.aids import Teacher
from handful.training.batches import augment
from handful.training.objective import LOSSES
from handful.training.optimizers import make_optimizers
from handful.training.pixels import cached_pixels
from handful.training.recipes import Recipe
from handful.training.run import CHECKPOINT, LAST, Epoch, Run, read_checkpoint, write_checkpoint
from handful.training.start import starting_point
from handful.training.validation import Validation, should_stop

log = logging.getLogger(__name__)

SETTLING_BATCHES = 12


def pretrain(
    data: str | Path,
    output: str | Path,
    recipe: Recipe,
    val: str | Path | None = None,
    without: Collection[str] = (),
) -> Run:
    """Train a backbone on base classes. Calling it again resumes, to the same weights.

    Args:
        data: Holds train/ and val/ folders of class folders, or class folders to split.
        output: The run's folder, which is then a backbone.
        recipe: The network, the loss and the schedule.
        val: Validate on these classes, such as another domain's.
        without: Base classes to leave out.

    Returns:
        The run's record, with each epoch's loss and validation accuracy.
    """
    data, output = Path(data), Path(output)
    LOSSES[recipe.loss]  # a misspelt name need not wait for the photos
    recipe, start = starting_point(recipe)
    train = read_domain(data, "train") if val else read_split(data, "train")
    train = train.without_classes(without)
    held_out = apart_from(read_domain(Path(val), "val") if val else read_split(data, "val"), train)
    fabric = launch()
    teacher = Teacher(Path(recipe.teacher), train) if recipe.teacher else None
    with sole_writer(output) if fabric.is_global_zero else nullcontext():
        settings = dict(recipe) | {
            "start": start and start.fingerprint(),
            "teacher": teacher.encoder.fingerprint() if teacher else "",
            "loss_code": LOSSES.own_code.get(recipe.loss),
            "network_code": NETWORKS.own_code.get(recipe.backbone),
            "data": train.fingerprint,
            "val": held_out.fingerprint,
            "processes": fabric.world_size,
        }
        run = Run.open(output, settings)
        if run.finished:
            read_encoder(output)  # the weights may have been lost since
            return run
        if (output / CHECKPOINT).exists():
            start = read_encoder(output)  # it is built as its own format says
        trainer = Trainer(fabric, train, recipe, start, teacher)
        return trainer.run(run, output, Validation(held_out, recipe))


def launch() -> Fabric:
    """Join the processes that torchrun started, or run alone."""
    processes = int(os.environ.get("WORLD_SIZE", 1))
    local = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    # Left to itself, Fabric would wait for the other tasks of any Slurm job that it is inside.
    cluster = (
        TorchElasticEnvironment() if TorchElasticEnvironment.detect() else LightningEnvironment()
    )
    fabric = Fabric(
        accelerator=best_device().type, devices=local, num_nodes=processes // local, plugins=cluster
    )
    fabric.launch()
    return fabric


class Trainer:
    def __init__(
        self,
        fabric: Fabric,
        photos: LabelledPhotos,
        recipe: Recipe,
        start: Encoder | None = None,
        teacher: Teacher | None = None,
    ) -> None:
        self.fabric, self.photos, self.recipe = fabric, photos, recipe
        self._pixels = cache(cached_pixels)  # mapping them checks every byte
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.encoder = start or new_encoder(recipe.backbone, recipe.size)
            self.objective = LOSSES[recipe.loss](self.encoder, len(photos.classes), recipe)
        self.encoder.trained_on = {**self.encoder.trained_on, **sketch(photos)}
        if teacher:
            self.objective.teacher = teacher
            chose = teacher.encoder.validated_on
            self.encoder.validated_on = {**self.encoder.validated_on, **chose}
        self.model = fabric.setup_module(self.objective)
        self.optimizers = make_optimizers(self.objective, recipe)
        self.steps_per_epoch = len(self.objective.draw_batches(photos, fabric.world_size, 0))

    def run(self, run: Run, folder: Path, validation: Validation) -> Run:
        recipe = self.recipe
        refuse_overlap(validation.photos, self.encoder.trained_on, "the backbone's base classes")
        self.encoder.validated_on = {**self.encoder.validated_on, **sketch(validation.photos)}
        for size in {recipe.size_at(0), recipe.size}:  # meet any unreadable photo before training
            self._pixels(self.photos, size)
            self._pixels(validation.photos, size)
        if (folder / CHECKPOINT).exists():
            run = read_checkpoint(folder, self.objective, self.optimizers)
            log.info("Resuming after epoch %d", len(run.epochs))
        else:
            run.epochs = []
        self.fabric.barrier()
        self.save(run, folder)

        # Steps are weighted by their pixels, so that the time left is right at every size.
        costs = [recipe.size_at(epoch) ** 2 for epoch in range(recipe.epochs)]
        shown = self.fabric.is_global_zero
        with progress_bar("Training", sum(costs), sum(costs[: len(run.epochs)]), shown) as bar:
            while not run.finished:
                epoch, start, losses = len(run.epochs), time.perf_counter(), []
                for loss in self.train(epoch):
                    losses.append(loss)
                    bar.update(costs[epoch] / self.steps_per_epoch)
                size = recipe.size_at(epoch)
                self.settle_statistics(size)
                accuracy = self.validate(validation, size)
                seconds = time.perf_counter() - start
                mean = fmean(torch.stack(losses).tolist())
                run.epochs.append(Epoch(size=size, loss=mean, accuracy=accuracy, seconds=seconds))
                run.stopped_early = should_stop([each.accuracy for each in run.epochs], recipe)
                run.finished = run.stopped_early or len(run.epochs) == recipe.epochs
                self.save(run, folder)
        # Nobody leaves before the run is saved. A process that exits straight after an exchange
        # aborts, if gloo's thread is still releasing its tensors.
        self.fabric.barrier()
        return run

    def settle_statistics(self, size: int) -> None:
        """BatchNorm has tracked crops, which are larger and softer than the photos it will meet."""
        pixels = self._pixels(self.photos, size)
        batches = self.objective.draw_batches(self.photos, 1, epoch=0)[:SETTLING_BATCHES, 0]
        plain = (torch.from_numpy(pixels[rows]) for rows in batches)
        update_bn(plain, self.encoder, self.fabric.device)

    def validate(self, validation: Validation, size: int) -> float:
        features = self.encoder.eval().embed(self._pixels(validation.photos, size))
        if not np.isfinite(features).all():
            raise HandfulError("training diverged; try a lower --learning-rate")
        return self.fabric.broadcast(validation.accuracy(features))

    def train(self, epoch: int) -> Iterator[Tensor]:
        """Take one epoch's steps, and yield their losses. Its randomness needs no saved state."""
        recipe, fabric = self.recipe, self.fabric
        pixels = self._pixels(self.photos, recipe.size_at(epoch))
        batches = self.objective.draw_batches(self.photos, fabric.world_size, epoch)
        rng = np.random.default_rng([recipe.seed, epoch, fabric.global_rank, 1])
        torch.manual_seed(int(rng.integers(2**63)))  # for dropout, in backbones that have it
        self.model.train()
        for step, rows in enumerate(batches[:, fabric.global_rank]):
            images, labels = on_device(pixels[rows]), on_device(self.photos.labels[rows])
            loss: Tensor = self.model(augment(images, recipe.augmentation, rng), labels)
            fabric.backward(loss)
            rate = recipe.rate_at((epoch + (step + 0.5) / len(batches)) / recipe.epochs)
            for optimizer in self.optimizers:
                optimizer.param_groups[0]["lr"] = rate * optimizer.defaults["lr"]
                optimizer.step()
                optimizer.zero_grad()
            yield loss.detach()  # reading it here would make a GPU wait at every step

    def save(self, run: Run, folder: Path) -> None:
        """In an order that leaves a kill at any point something to resume from."""
        if not self.fabric.is_global_zero:
            return
        if run.epochs:
            last = run.epochs[-1]
            log.info(
                "Epoch %d/%d at %d px: loss %.3f, validation %.1f%%, %.0f s",
                *(len(run.epochs), self.recipe.epochs, last.size),
                *(last.loss, last.accuracy, last.seconds),
            )
            self.encoder.learnt = self.objective.learnt()
            if run.best_epoch == len(run.epochs):
                write_encoder(self.encoder, folder)
            elif run.finished:
                write_encoder(self.encoder, folder / LAST)
            run.plot(folder)
            write_checkpoint(folder, run, self.objective, self.optimizers)
        run.write(folder)
        if run.finished:
            (folder / CHECKPOINT).unlink()
