"""One method's finished episodes, each with its accuracy and seconds, kept on disk."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handful import cache
from handful.benchmark.episodes import Episodes
from handful.benchmark.scoring import Scored
from handful.heads import Floats
from handful.progress import progress_bar
from handful.task import Method

log = logging.getLogger(__name__)

SECONDS_BETWEEN_SAVES = 2


@dataclass(frozen=True)
class Journal:
    path: Path

    def complete(
        self, method: Method, episodes: Episodes, score: Callable[[Episodes], Iterator[Scored]]
    ) -> tuple[Floats, float]:
        """Score the episodes that remain. Returns every accuracy, and the mean seconds."""
        # A researcher's own method may have been edited since the kill, so it starts afresh.
        done = json.loads(cache.read(self.path) or "[]") if method.built_in else []
        if len(done) < len(episodes):
            if done:
                log.info("Resuming %s after %d episodes", method, len(done))
            self._extend(done, score(episodes[len(done) :]), str(method), len(episodes))
        accuracies, timings = np.transpose(done[: len(episodes)])
        return accuracies, float(timings.mean())

    def _extend(
        self, done: list[tuple[float, float]], batches: Iterator[Scored], title: str, total: int
    ) -> None:
        with progress_bar(title, total, len(done)) as bar:
            saved = time.monotonic()
            for batch, scores, seconds in batches:
                done += [(float(each), seconds / len(batch)) for each in batch.accuracy(scores)]
                bar.update(len(batch))
                if len(done) == total or time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                    cache.write(self.path, json.dumps(done).encode())
                    saved = time.monotonic()
