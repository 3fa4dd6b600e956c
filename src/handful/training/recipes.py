"""How to pre-train: our fast default, and each paper's own recipe."""

from typing import Literal, TypeAlias

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from handful.data.augmentation import Augmentation
from handful.settings import Settings, Share

RecipeName: TypeAlias = Literal["fast", "associative-alignment", "fast-task-adaptation"]


class Recipe(Settings):
    backbone: str = "conv4"
    """conv4, resnet10, resnet12, resnet18, any timm architecture, or a run to go on from."""
    loss: str = "arcmax"
    """softmax, cosmax, arcmax, metric-softmax, prototypical, matching, relation or maml."""
    size: int = Field(default=84, ge=16, le=1024)
    """The side of the input, in pixels."""
    epochs: PositiveInt = 16
    """Passes over the base photos, unless training stops early."""
    small_share: Share = 0.8
    """The share of the epochs, at the start, that train on smaller and cheaper pictures."""
    batch_size: int = Field(default=128, ge=2)
    """Photos per step, in each process."""
    optimizer: Literal["muon", "adam"] = "muon"
    """Muon trains the convolutions, and leaves the rest to Adam."""
    learning_rate: PositiveFloat = 3e-3
    """Adam's rate at its peak. Muon's is in proportion."""
    epsilon: PositiveFloat = 1e-8
    """Adam's epsilon."""
    schedule: Literal["trapezoid", "constant", "steps"] = "trapezoid"
    """Warm up, hold and decay; hold; or divide by ten after each quarter of the run."""
    scale: PositiveFloat = 10
    """Multiplies cosines or distances: the papers' s and alpha. Softmax has none."""
    margin: NonNegativeFloat = 0.1
    """Arcmax's margin, in radians."""
    min_area: Share = 0.6
    """The smallest share of a photo that a random crop keeps."""
    jitter: Share = 0.2
    """The strength of random colour changes."""
    flip: bool = True
    """Mirror photos at random. Turn it off for characters and signs."""
    mixup: NonNegativeFloat = 0
    """Blend photos in pairs, by shares drawn from a beta distribution with this parameter."""
    rotation: NonNegativeFloat = 0
    """The weight of a second task: telling which way up a photo is."""
    teacher: str = ""
    """A run on the same base classes, whose sense of which photos are alike is learnt too."""
    distillation: PositiveFloat = 4
    """The weight of the teacher's loss."""
    window: Share = 0.125
    """Stop once validation accuracy, averaged over this share of the run, falls; 0 for never."""
    val_episodes: PositiveInt = 500
    """5-way 5-shot episodes that score each epoch."""
    seed: NonNegativeInt = 0
    """Seeds the weights, the order of the photos and their augmentation."""

    @property
    def augmentation(self) -> Augmentation:
        return Augmentation(min_area=self.min_area, flip=self.flip, jitter=self.jitter)

    def size_at(self, epoch: int) -> int:
        if epoch < min(round(self.small_share * self.epochs), self.epochs - 1):
            return min(self.size, max(32, self.size * 4 // 7))
        return self.size

    def rate_at(self, progress: float) -> float:
        """The share of the peak learning rate that applies at a point, from 0 to 1, of the run."""
        if self.schedule == "trapezoid":
            return min(progress / 0.05, 1, (1 - progress) / 0.7)
        return 0.1 ** int(4 * progress) if self.schedule == "steps" else 1


_PAPERS = Recipe(
    small_share=0,
    optimizer="adam",
    learning_rate=1e-3,
    min_area=0.08,
    jitter=0.4,
)
RECIPES: dict[RecipeName, Recipe] = {
    "fast": Recipe(),
    "associative-alignment": _PAPERS.replace(
        epochs=400, batch_size=64, schedule="constant", scale=20, val_episodes=50
    ),
    "fast-task-adaptation": _PAPERS.replace(
        loss="metric-softmax",
        epochs=300,
        batch_size=32,
        epsilon=1e-3,
        schedule="steps",
        scale=15,
        window=0,
    ),
}
