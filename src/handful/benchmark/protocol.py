"""Which episodes a benchmark draws."""

from typing import Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from handful.benchmark.episodes import Episodes, draw_episodes
from handful.data.labelled import LabelledPhotos
from handful.data.splits import Split
from handful.settings import Settings

MEMORY_BUDGET = 256 * 2**20
DRAWING = {"ways", "queries", "dirichlet", "seed"}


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
    dirichlet: PositiveFloat | None = None
    """Share the queries unequally between classes, by a Dirichlet distribution. 2 is usual."""
    split: Split = "test"
    """Where the novel classes come from. Choose settings on val."""
    seed: NonNegativeInt = 0
    """The same seed draws the same episodes."""
    average: bool = False
    """Average each photo's features with its mirror image's, and over Conv-4's nearby cells."""
    memory: PositiveInt = MEMORY_BUDGET // 2**20
    """Megabytes that a batch of episodes may take."""

    def draw(self, photos: LabelledPhotos, shots: int, count: int) -> Episodes:
        return draw_episodes(photos, count, shots=shots, **self.drawing)

    @property
    def drawing(self) -> dict[str, Any]:
        return self.model_dump(include=DRAWING)
