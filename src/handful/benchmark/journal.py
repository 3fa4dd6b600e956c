"""One method's finished episodes, each with its accuracy and seconds, kept on disk."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful.benchmark.episodes import Episodes
from handful.features import FeatureBank
from handful.heads import Floats
from handful.progress import progress_bar
from handful.storage import write_atomically
from handful.task import Method

log = logging.getLogger(__name__)

SECONDS_BETWEEN_SAVES = 2


@dataclass(frozen=True)
class Journal:
    path: Path

    def complete(
        self,
        method: Method,
        episodes: Episodes,
        score: Callable[[Episodes], Iterator[tuple[Episodes, Floats]]],
    ) -> tuple[Floats, float]:
        """Score the episodes that remain. Returns every accuracy, and the mean seconds."""
        # A researcher's own method may have been edited since the kill, so it starts afresh.
        built_in = type(method).__module__.startswith("handful.methods.")
        done = json.loads(self.path.read_bytes()) if built_in and self.path.exists() else []
        if len(done) < len(episodes):
            if done:
                log.info("Resuming %s after %d episodes", method, len(done))
            self._extend(done, score(episodes[len(done) :]), str(method), len(episodes))
        accuracies, timings = np.transpose(done[: len(episodes)])
        return accuracies, float(timings.mean())

    def _extend(
        self,
        done: list[tuple[float, float]],
        batches: Iterator[tuple[Episodes, Floats]],
        title: str,
        total: int,
    ) -> None:
        with progress_bar(title, total, len(done)) as bar:
            start = saved = _clock()
            for batch, scores in batches:
                seconds = (_clock() - start) / len(batch)
                done += [(float(accuracy), seconds) for accuracy in batch.accuracy(scores)]
                bar.update(len(batch))
                if len(done) == total or _clock() - saved > SECONDS_BETWEEN_SAVES:
                    write_atomically(self.path, json.dumps(done).encode())
                    saved = _clock()
                start = _clock()


def _clock() -> float:
    """A clock that stands still while the feature cache is being filled."""
    return time.perf_counter() - FeatureBank.seconds_filling
