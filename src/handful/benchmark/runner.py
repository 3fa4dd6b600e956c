"""Run several methods on the same episodes, and resume after a kill."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from importlib.metadata import version
from itertools import chain, repeat
from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt

from handful.benchmark.episodes import Episodes, draw_episodes
from handful.benchmark.journal import Journal
from handful.benchmark.scoring import MEMORY_BUDGET, score_in_batches
from handful.benchmark.statistics import Result, paired
from handful.data.labelled import LabelledPhotos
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
from handful.heads import Floats
from handful.methods import parse_method
from handful.settings import Settings
from handful.storage import cache_path, fingerprint
from handful.task import Method

# In a checkout, a method can change while the version stays.
METHODS_CODE = fingerprint(
    *(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("methods/*.py")))
)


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
    average: bool = False
    """Average each photo's features with its mirror image's, and over Conv-4's nearby cells."""
    memory: PositiveInt = MEMORY_BUDGET // 2**20
    """Megabytes that a batch of episodes may take."""

    def draw(self, photos: LabelledPhotos, shots: int, count: int) -> Episodes:
        return draw_episodes(
            photos, count, ways=self.ways, shots=shots, queries=self.queries, seed=self.seed
        )


class Bench:
    """A backbone, and novel classes that neither it nor the base classes have any part in."""

    def __init__(
        self,
        data: Path,
        backbone: str | Path,
        protocol: Protocol,
        base: Path | None = None,
        without: Collection[str] = (),
    ) -> None:
        """The base classes are those of `base`, or else of `data`, less those in `without`."""
        self.backbone, self.protocol, self._data, self._base = backbone, protocol, data, base
        self.novel, self.base_photos = read_split(data, protocol.split), None
        # Strays go even if no method reads the base, so that episodes do not depend on the methods.
        sources = []
        if protocol.split != "train" and has_split(data, "train"):
            sources.append(read_split(data, "train"))
        if base:
            sources.append(read_domain(base, "train"))
        for photos in sources:
            self.novel = apart_from(self.novel, photos)
        if sources:
            self.base_photos = sources[-1].without_classes(without)

    def draw(self, shots: int, count: int) -> Episodes:
        return self.protocol.draw(self.novel, shots, count)

    @cached_property
    def bank(self) -> FeatureBank:
        from handful.nn.encoders.averaging import averaged
        from handful.nn.encoders.loading import load_encoder

        name, encoder = self.backbone, load_encoder(self.backbone)
        refuse_overlap(self.novel, encoder.trained_on, f"the classes that {name} was trained on")
        if self.protocol.split == "test":
            chose = f"the classes that chose {name}'s best epoch"
            refuse_overlap(self.novel, encoder.validated_on, chose)
        return FeatureBank(self.novel, averaged(encoder) if self.protocol.average else encoder)

    def base_for(self, method: Method) -> FeatureBank | None:
        """A method that can do without base classes gets them only if they were named."""
        if not (method.needs_base or (self._base and method.uses_base)):
            return None
        if not self.base_photos:
            fault = f"{self._data} has no train/ folder"
            if self.protocol.split == "train":
                fault = "the novel classes overlap with the base classes"
            raise HandfulError(f"{fault}; give {method.name} others with --base")
        return self._base_bank

    @cached_property
    def _base_bank(self) -> FeatureBank:
        assert self.base_photos
        return FeatureBank(self.base_photos, self.bank.encoder)

    def key(self, method: Method, shots: int) -> str:
        """Changes with anything that changes the result of an episode."""
        base = self.base_for(method)
        drawing = self.protocol.ways, self.protocol.queries, self.protocol.seed, shots
        inputs = self.bank.fingerprints, base and base.photos.fingerprint
        return fingerprint(version("handful"), METHODS_CODE, inputs, drawing, method)

    def score(self, method: Method, episodes: Episodes, journal: Journal) -> tuple[Floats, float]:
        """Each episode's accuracy, and the mean seconds that one takes."""
        base, memory = self.base_for(method), self.protocol.memory * 2**20
        score = partial(score_in_batches, method, bank=self.bank, base=base, memory=memory)
        return journal.complete(method, episodes, score)


def benchmark(
    data: str | Path,
    backbone: str | Path,
    methods: Sequence[Method | str],
    protocol: Protocol | None = None,
    base: str | Path | None = None,
) -> list[Result]:
    """Compare methods on the novel classes of `data`. Gains are paired against the first."""
    protocol = protocol or Protocol()
    chosen = [parse_method(method) if isinstance(method, str) else method for method in methods]
    if base and not any(method.uses_base for method in chosen):
        raise HandfulError("none of these methods has a use for --base")
    bench = Bench(Path(data), backbone, protocol, Path(base) if base else None)
    drawn = {shots: bench.draw(shots, protocol.episodes) for shots in protocol.shots}
    journals = {
        shots: [Journal(cache_path("journals", bench.key(method, shots))) for method in chosen]
        for shots in drawn
    }
    results = []
    for shots, episodes in drawn.items():
        scored = list(map(bench.score, chosen, repeat(episodes), journals[shots]))
        results += paired(chosen, shots, scored)
    for journal in chain(*journals.values()):
        journal.path.unlink(missing_ok=True)
    return results
