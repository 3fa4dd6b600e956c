"""How well a model does on labelled photos that it has not seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, replace
from html import escape
from statistics import NormalDist, fmean
from typing import Any

LEVEL = 0.9
CONFIDENCE_BARS = (0, 0.5, 0.7, 0.9, 0.97)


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
    weight: float = 1
    """Its share of its scene."""

    @property
    def right(self) -> bool:
        return self.guess == self.label


@dataclass(frozen=True)
class ClassFigures:
    photos: int
    recall: float | None
    precision: float | None


@dataclass(frozen=True)
class Cutoff:
    """The share of photos that are known and at least this confident, and how many are right."""

    confidence: float
    answered: float
    right: Accuracy


class Assessment:
    """How a model did on labelled photos that it had not seen.

    `model.assessment` comes from cross-validation on the model's own photos, and
    `handful.evaluate(...).assessment` from new ones.

    Attributes:
        outcomes: What was made of each photo.
        confusion: The number of photos for each pair of a label and a guess.
        scenes: The number of distinct scenes in each class. A scene counts once in every share.
        taught_share: How much of each class the models that were scored had learnt from.

    Example:
        >>> print(model.assessment.balanced_accuracy)
        >>> for photo in model.assessment.suspects:
        ...     print(photo.name, "looks like", photo.guess)
    """

    def __init__(
        self, classes: Iterable[str], outcomes: Iterable[Outcome], taught_share: float = 1
    ) -> None:
        self.classes, self.outcomes = tuple(classes), list(outcomes)
        self.taught_share = taught_share
        self.scenes, self._right = defaultdict[str, float](float), defaultdict[str, float](float)
        for outcome in self.outcomes:
            self.scenes[outcome.label] += outcome.weight
            self._right[outcome.label] += outcome.weight * outcome.right
        self.confusion = Counter((outcome.label, outcome.guess) for outcome in self.outcomes)
        self.counts = Counter(outcome.label for outcome in self.outcomes)

    def __repr__(self) -> str:
        return f"<Assessment of {len(self.outcomes)} photos: {self.balanced_accuracy}>"

    def _repr_html_(self) -> str:
        """For notebooks."""
        if not self.measured:
            return "<p>Accuracy cannot be measured yet.</p>"
        rows = "".join(
            f"<tr><th>{escape(name)}</th><td>{each.photos}</td>"
            + "".join(f"<td>{'' if x is None else f'{x:.0%}'}</td>" for x in astuple(each)[1:])
            for name, each in self.per_class.items()
        )
        return (
            f"<p>Accuracy, as a mean over classes: <b>{self.balanced_accuracy}</b></p>"
            "<div style='max-height: 24em; overflow: auto'><table>"
            f"<tr><th>Class<th>Photos<th>Recall<th>Precision</tr>{rows}</table></div>"
        )

    @property
    def measured(self) -> bool:
        """Whether two classes have photos here. With one, always guessing it would score 100%."""
        return len(self.counts) > 1

    @property
    def accuracy(self) -> Accuracy | None:
        """The share of the photos that were guessed right. None if there are none."""
        count = sum(self.scenes.values())
        return self._estimate(sum(self._right.values()) / count, count) if count else None

    @property
    def balanced_accuracy(self) -> Accuracy | None:
        """The mean over classes, so that a large class cannot hide a small one."""
        if not self.outcomes:
            return None
        recall = fmean(self._right[name] / self.scenes[name] for name in self.counts)
        effective_count = len(self.counts) / fmean(1 / self.scenes[name] for name in self.counts)
        return self._estimate(recall, effective_count)

    @property
    def labelled_rightly(self) -> float | None:
        """The share that got the right label. A photo that is called unknown gets none."""
        right = sum(each.weight for each in self.outcomes if each.right and not each.unknown)
        return right / sum(self.scenes.values()) if self.outcomes else None

    def _estimate(self, share: float, count: float) -> Accuracy:
        """With all its photos the model may do better, but errors fall no faster than they grow."""
        found = Accuracy.of(share, count)
        return replace(found, high=1 - (1 - found.high) * self.taught_share)

    @property
    def unmeasured(self) -> list[str]:
        return [name for name in self.classes if not self.counts[name]]

    @property
    def per_class(self) -> dict[str, ClassFigures]:
        guessed = defaultdict[str, float](float)
        for outcome in self.outcomes:
            guessed[outcome.guess] += outcome.weight

        def share(name: str, totals: dict[str, float]) -> float | None:
            return self._right.get(name, 0) / totals[name] if name in totals else None

        return {
            name: ClassFigures(self.counts[name], share(name, self.scenes), share(name, guessed))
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
        wrong = (outcome for outcome in self.outcomes if not outcome.right)
        return sorted(wrong, key=lambda outcome: outcome.label_probability / outcome.confidence)

    @property
    def unlearnt(self) -> list[str]:
        """The classes whose own photos are recognised little more often than by chance."""
        bar = min(1 / 2, max(1 / 4, 1.5 / len(self.classes)))
        return [name for name in self.counts if self._right[name] < bar * self.scenes[name] - 1e-6]

    @property
    def suspects(self) -> list[Outcome]:
        """The photos that look mislabelled: another class is over three times as likely.

        In a class that has not been learnt, a mistake is no sign of a wrong label.
        """
        unlearnt = set(self.unlearnt)
        return [
            each
            for each in self.mistakes
            if each.confidence > 3 * each.label_probability and each.label not in unlearnt
        ]

    @property
    def trade_off(self) -> list[Cutoff]:
        """What answering only the surest photos gives, for each of a few bars on confidence."""
        known, total = (
            [each for each in self.outcomes if not each.unknown],
            sum(self.scenes.values()),
        )
        cutoffs = []
        for bar in CONFIDENCE_BARS:
            if sure := [each for each in known if each.confidence >= bar]:
                count = sum(each.weight for each in sure)
                right = sum(each.weight * each.right for each in sure)
                cutoffs.append(Cutoff(bar, count / total, Accuracy.of(right / count, count)))
        return cutoffs

    @property
    def unknown(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.unknown]

    def as_dict(self) -> dict[str, Any]:
        accuracy, balanced = self.accuracy, self.balanced_accuracy
        return {
            "photos": len(self.outcomes),
            "scenes": round(sum(self.scenes.values())),
            "accuracy": accuracy and accuracy.value,
            "interval": accuracy and [accuracy.low, accuracy.high],
            "balanced_accuracy": balanced and balanced.value,
            "balanced_interval": balanced and [balanced.low, balanced.high],
            "labelled_rightly": self.labelled_rightly,
            "called_unknown": len(self.unknown),
            "classes": self.classes,
            "per_class": {name: vars(figures) for name, figures in self.per_class.items()},
            "unlearnt": self.unlearnt,
            "trade_off": [asdict(each) for each in self.trade_off],
            "confusion": [[self.confusion[a, b] for b in self.classes] for a in self.classes],
            "mistakes": [vars(outcome) for outcome in self.mistakes],
        }
