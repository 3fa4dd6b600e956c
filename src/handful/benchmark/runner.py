"""Run several methods on the same episodes, and resume after a kill."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt

from handful.benchmark.episodes import draw_episodes
from handful.benchmark.journal import Journal
from handful.benchmark.scoring import MEMORY_BUDGET, score_in_batches
from handful.benchmark.statistics import Result, mean_and_ci95
from handful.data.splits import (
    Split,
    apart_from,
    has_split,
    read_domain,
    read_split,
    refuse_overlap,
)
from handful.errors import HandfulError
from handful.features import FeatureBank
from handful.methods import parse_method
from handful.settings import Settings
from handful.storage import cache_path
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
    data: str | Path,
    backbone: str | Path,
    methods: Sequence[Method | str],
    protocol: Protocol | None = None,
    base: str | Path | None = None,
) -> list[Result]:
    """Compare methods on the novel classes of `data`. Gains are paired against the first."""
    from handful.encoders.loading import load_encoder

    protocol = protocol or Protocol()
    chosen = [parse_method(method) if isinstance(method, str) else method for method in methods]
    if base and not any(method.uses_base for method in chosen):
        raise HandfulError("none of these methods has a use for --base")
    novel = read_split(Path(data), protocol.split)
    base_photos = None
    # Strays go even if no method reads the base, so that episodes do not depend on the methods.
    has_own_base = protocol.split != "train" and has_split(Path(data), "train")
    if has_own_base or (not base and any(method.needs_base for method in chosen)):
        base_photos = read_split(Path(data), "train")
        novel = apart_from(novel, base_photos)
    if base:
        base_photos = read_domain(Path(base), "train")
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
    if protocol.split == "test":
        refuse_overlap(
            novel, encoder.validated_on, f"the classes that chose {backbone}'s best epoch"
        )
    bank = FeatureBank(novel, encoder)
    base_bank = FeatureBank(base_photos, encoder) if base_photos else None

    inputs = (encoder.fingerprint(), novel.fingerprint, base_photos and base_photos.fingerprint)
    journal = Journal(cache_path("journals", version("handful"), inputs, protocol, chosen, base))
    results = []
    for shots, episodes in drawn.items():
        for index, method in enumerate(chosen):
            given = base_bank if method.needs_base or (base and method.uses_base) else None
            score = partial(
                score_in_batches, method, bank=bank, base=given, memory=protocol.memory * 2**20
            )
            accuracy, seconds = journal.complete(f"{index} {shots}", method, episodes, score)
            if index == 0:
                reference = accuracy
            figures = (*mean_and_ci95(accuracy), *mean_and_ci95(accuracy - reference))
            results.append(Result(str(method), shots, len(episodes), *figures, seconds))
    journal.path.unlink(missing_ok=True)
    return results
