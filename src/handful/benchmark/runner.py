"""Run several methods on the same episodes, and resume after a kill."""

import json
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from handful.benchmark.episodes import Episodes, draw_episodes
from handful.benchmark.scoring import MEMORY_BUDGET, score_in_batches
from handful.benchmark.statistics import Result, mean_and_ci95
from handful.data.splits import Split, apart_from, read_domain, read_split, refuse_overlap
from handful.features import FeatureBank
from handful.methods import parse_method
from handful.progress import progress_bar
from handful.settings import Settings
from handful.storage import cache_path, write_atomically
from handful.task import Method


class Protocol(Settings):
    """Which episodes are drawn, and how many are fitted at once."""

    shots: tuple[PositiveInt, ...] = Field(default=(5,), min_length=1)
    """Support photos per class. Repeat it for several shot counts."""
    episodes: int = Field(default=600, ge=2, le=100_000)
    """Episodes for each method and shot count."""
    ways: int = Field(default=5, ge=2)
    """Classes per episode."""
    queries: PositiveInt = 15
    """Query photos per class."""
    split: Split = "test"
    """Where the novel classes come from. Choose settings on val."""
    seed: NonNegativeInt = 0
    """The same seed draws the same episodes."""
    memory: PositiveInt = MEMORY_BUDGET // 2**20
    """Megabytes that a batch of episodes may take."""


def benchmark(
    data: Path,
    backbone: str | Path,
    methods: Sequence[Method | str],
    protocol: Protocol | None = None,
    base: Path | None = None,
) -> list[Result]:
    """Compare methods on the novel classes of `data`. Gains are paired against the first."""
    from handful.encoders.loading import load_encoder

    protocol = protocol or Protocol()
    chosen = [parse_method(method) if isinstance(method, str) else method for method in methods]
    novel, base_photos = read_split(data, protocol.split), None
    if base or any(method.needs_base for method in chosen):
        base_photos = read_domain(base, "train") if base else read_split(data, "train")
        novel = apart_from(novel, base_photos)
    drawn = {
        shots: draw_episodes(
            novel,
            protocol.episodes,
            ways=protocol.ways,
            shots=shots,
            queries=protocol.queries,
            seed=protocol.seed,
        )
        for shots in protocol.shots
    }
    encoder = load_encoder(backbone)
    refuse_overlap(novel, encoder.trained_on, f"the classes that {backbone} was trained on")
    bank = FeatureBank(novel, encoder)
    base_bank = FeatureBank(base_photos, encoder) if base_photos else None

    inputs = (encoder.fingerprint(), novel.fingerprint, base_photos and base_photos.fingerprint)
    journal = Journal(cache_path("journals", version("handful"), inputs, protocol, chosen, base))
    results = []
    for shots, episodes in drawn.items():
        for method in chosen:
            # What a method is given must not depend on which others it is compared with.
            given = base_bank if method.needs_base or (base and method.uses_base) else None
            journal.complete(method, episodes, bank, given, protocol.memory * 2**20)
            results.append(journal.result(method, shots, against=chosen[0]))
    journal.path.unlink(missing_ok=True)
    return results


class Journal:
    """Each finished episode's accuracy and seconds, kept on disk until the whole run is done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, list[tuple[float, float]]] = (
            json.loads(path.read_bytes()) if path.exists() else {}
        )

    def complete(
        self,
        method: Method,
        episodes: Episodes,
        bank: FeatureBank,
        base: FeatureBank | None,
        memory: int,
    ) -> None:
        done = self.entries.setdefault(f"{method} {episodes.support.shape[-1]}", [])
        if len(done) == len(episodes):
            return
        batches = score_in_batches(method, episodes[len(done) :], bank, base, memory)
        with progress_bar(str(method), len(episodes), len(done)) as bar:
            start = saved = _clock()
            for batch, scores in batches:
                seconds = (_clock() - start) / len(batch)
                done += [(float(accuracy), seconds) for accuracy in batch.accuracy(scores)]
                bar.update(len(batch))
                if _clock() - saved > 2:
                    write_atomically(self.path, json.dumps(self.entries).encode())
                    saved = _clock()
                start = _clock()

    def result(self, method: Method, shots: int, against: Method) -> Result:
        accuracy, seconds = np.transpose(self.entries[f"{method} {shots}"])
        gain = accuracy - np.transpose(self.entries[f"{against} {shots}"])[0]
        return Result(
            str(method),
            shots,
            len(accuracy),
            *mean_and_ci95(accuracy),
            *mean_and_ci95(gain),
            float(seconds.mean()),
        )


def _clock() -> float:
    """A clock that stands still while the feature cache is being filled."""
    return time.perf_counter() - FeatureBank.seconds_filling
