"""How well a model does on labelled photos that it has not seen."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Any

LEVEL = 0.9


@dataclass(frozen=True)
class Accuracy:
    """A share from 0 to 1, with its 90% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, share: float, count: float) -> "Accuracy":
        """Wilson's interval, with the continuity correction that small counts need."""
        z = NormalDist().inv_cdf((1 + LEVEL) / 2)

        def bound(side: int) -> float:
            p = min(1, max(0, share + side / (2 * count)))
            reach = z * math.sqrt(p * (1 - p) / count + (z / (2 * count)) ** 2)
            return (
                p if p in (0, 1) else (p + z * z / (2 * count) + side * reach) / (1 + z * z / count)
            )

        return cls(share, bound(-1), bound(1))

    def __str__(self) -> str:
        return f"{self.value:.0%} (90% interval {self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Outcome:
    """What a model that had not seen a labelled photo made of it."""

    name: str
    label: str
    digest: str
    guess: str
    confidence: float
    label_probability: float
    unknown: bool


@dataclass(frozen=True)
class ClassFigures:
    photos: int
    recall: float | None
    precision: float | None


class Assessment:
    """How a model did on labelled photos that it had not seen.

    `model.assessment` comes from cross-validation on the model's own photos, and
    `handful.evaluate(...).assessment` from new ones.

    Attributes:
        outcomes: What was made of each photo.
        confusion: The number of photos for each pair of a label and a guess.

    Example:
        >>> print(model.assessment.balanced_accuracy)
        >>> for photo in model.assessment.suspects:
        ...     print(photo.name, "looks like", photo.guess)
    """

    def __init__(self, classes: Iterable[str], outcomes: Iterable[Outcome]) -> None:
        self.classes, self.outcomes = tuple(classes), list(outcomes)
        self.confusion = Counter((outcome.label, outcome.guess) for outcome in self.outcomes)
        self.counts = Counter(outcome.label for outcome in self.outcomes)

    def __repr__(self) -> str:
        return f"<Assessment of {len(self.outcomes)} photos: {self.balanced_accuracy}>"

    @property
    def accuracy(self) -> Accuracy | None:
        """The share of the photos that were guessed right. None if there are none."""
        count = len(self.outcomes)
        return Accuracy.of(1 - len(self.mistakes) / count, count) if count else None

    @property
    def balanced_accuracy(self) -> Accuracy | None:
        """The mean over classes, so that a large class cannot hide a small one."""
        if not self.outcomes:
            return None
        recall = fmean(self.confusion[name, name] / count for name, count in self.counts.items())
        effective_count = len(self.counts) / fmean(1 / count for count in self.counts.values())
        return Accuracy.of(recall, effective_count)

    @property
    def unmeasured(self) -> list[str]:
        return [name for name in self.classes if not self.counts[name]]

    @property
    def per_class(self) -> dict[str, ClassFigures]:
        guessed = Counter(outcome.guess for outcome in self.outcomes)

        def share(name: str, counts: Counter[str]) -> float | None:
            return self.confusion[name, name] / counts[name] if counts[name] else None

        return {
            name: ClassFigures(self.counts[name], share(name, self.counts), share(name, guessed))
            for name in self.classes
        }

    @property
    def confused(self) -> list[tuple[str, str, int]]:
        """Pairs of classes with the mistakes between them, either way, most first."""
        pairs = Counter(tuple(sorted((each.label, each.guess))) for each in self.mistakes)
        return [(first, second, count) for (first, second), count in pairs.most_common()]

    @property
    def mistakes(self) -> list[Outcome]:
        """Those that the model is surest of come first."""
        wrong = (outcome for outcome in self.outcomes if outcome.guess != outcome.label)
        return sorted(wrong, key=lambda outcome: outcome.label_probability / outcome.confidence)

    @property
    def suspects(self) -> list[Outcome]:
        """The photos that look mislabelled: another class is over three times as likely."""
        return [each for each in self.mistakes if each.confidence > 3 * each.label_probability]

    @property
    def unknown(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.unknown]

    def as_dict(self) -> dict[str, Any]:
        accuracy, balanced = self.accuracy, self.balanced_accuracy
        return {
            "photos": len(self.outcomes),
            "accuracy": accuracy and accuracy.value,
            "interval": accuracy and [accuracy.low, accuracy.high],
            "balanced_accuracy": balanced and balanced.value,
            "balanced_interval": balanced and [balanced.low, balanced.high],
            "called_unknown": len(self.unknown),
            "classes": self.classes,
            "per_class": {name: vars(figures) for name, figures in self.per_class.items()},
            "confusion": [[self.confusion[a, b] for b in self.classes] for a in self.classes],
            "mistakes": [vars(outcome) for outcome in self.mistakes],
        }
