"""Run several methods on the same episodes, and resume after a kill."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from pathlib import Path

from handful import cache
from handful.benchmark.bank import FeatureBank
from handful.benchmark.episodes import Episodes
from handful.benchmark.journal import Journal
from handful.benchmark.protocol import Protocol
from handful.benchmark.scoring import score_in_batches
from handful.benchmark.statistics import Result, paired
from handful.data.splits import (
    apart_from,
    has_split,
    read_domain,
    read_split,
    refuse_overlap,
)
from handful.errors import HandfulError
from handful.heads import Floats
from handful.methods import parse_method
from handful.model.backbones import embedder_for
from handful.nn.encoders.averaging import averaged
from handful.nn.encoders.loading import load_encoder
from handful.storage import fingerprint
from handful.task import Method

# In a checkout, the code can change while the version stays. Interfaces decide no result.
PACKAGE, INTERFACES = Path(__file__).parents[1], {"cli", "report", "web", "workspace"}
CODE = fingerprint(
    *(
        path.read_bytes()
        for path in sorted(PACKAGE.rglob("*.py"))
        if path.relative_to(PACKAGE).parts[0] not in INTERFACES
    )
)


class Testbed:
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
        name, encoder = self.backbone, load_encoder(self.backbone)
        refuse_overlap(self.novel, encoder.trained_on, f"the classes that {name} was trained on")
        if self.protocol.split == "test":
            chose = f"the classes that chose {name}'s best epoch"
            refuse_overlap(self.novel, encoder.validated_on, chose)
        if self.protocol.average:
            return FeatureBank(self.novel, averaged(encoder))
        # A network that ships rounded is measured as it ships. For the rest, torch is the same.
        shipped = embedder_for(name) if encoder.tolerates_rounding else None
        return FeatureBank(self.novel, encoder, shipped)

    def base_for(self, method: Method) -> FeatureBank | None:
        """A method that can do without base classes gets them only if they were named."""
        if method.base == "none" or (method.base == "optional" and not self._base):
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
        return FeatureBank(self.base_photos, self.bank.encoder, self.bank.embedder)

    def key(self, method: Method, shots: int) -> str:
        """Changes with anything that changes the result of an episode."""
        base = self.base_for(method)
        drawing = self.protocol.drawing, shots
        inputs = (
            self.bank.embedder.fingerprint,
            self.novel.fingerprint,
            base and base.photos.fingerprint,
        )
        return fingerprint(CODE, inputs, drawing, method)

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
    """Compare methods on the same seeded episodes. Calling it again resumes.

    Args:
        data: Holds train/, val/ and test/ folders of class folders, or class folders to split.
        backbone: A run from `pretrain`, or a timm model's name.
        methods: Each a `Method`, or a name with any settings, as in `tat:steps=40`.
        protocol: Which episodes to draw: by default 600 of 5 ways, 5 shots and 15 queries.
        base: Base classes for the methods that use any. Alignment takes train/ without it.

    Returns:
        A result for each shot count and method. Gains are paired against the first method.

    Raises:
        HandfulError: The novel classes overlap with the base classes, or have too few photos.
    """
    protocol = protocol or Protocol()
    if isinstance(methods, str) or not all(isinstance(each, str | Method) for each in methods):
        raise HandfulError('give the methods as a list of names or instances: ["tat", Mine()]')
    chosen = [parse_method(method) if isinstance(method, str) else method for method in methods]
    if base and all(method.base == "none" for method in chosen):
        raise HandfulError("none of these methods has a use for --base")
    testbed = Testbed(Path(data), backbone, protocol, Path(base) if base else None)
    drawn = {shots: testbed.draw(shots, protocol.episodes) for shots in protocol.shots}
    journals = {
        shots: [Journal(cache.entry("journals", testbed.key(method, shots))) for method in chosen]
        for shots in drawn
    }
    results = []
    for shots, episodes in drawn.items():
        scored = list(map(testbed.score, chosen, repeat(episodes), journals[shots]))
        results += paired(chosen, shots, scored)
    for journal in chain(*journals.values()):
        journal.path.unlink(missing_ok=True)
    return results
