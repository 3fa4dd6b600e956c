"""Which answers are sure enough to be filed without a check."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Self, TypeAlias

import numpy as np

from handful.data.names import class_name
from handful.errors import HandfulError, some
from handful.heads import Floats, Indices, Mask
from handful.trust.assessment import LEVEL, Assessment

Share: TypeAlias = float | str
"""As in `0.95`, `95` or `"95%"`."""

DEFAULT_ACCURACY = 0.95
LEAST_CONFIDENCE = 0.6  # of the share: however many sure photos make up for it, no toss-up is filed


@dataclass(frozen=True)
class Answers:
    """What a model makes of Q photos at once."""

    probabilities: Floats
    """[Q, N]"""
    similarity: Floats
    """[Q], to the nearest support photo."""
    known: Mask
    """[Q], false for "none of these"."""

    @property
    def guesses(self) -> Indices:
        return self.probabilities.argmax(axis=1)

    @property
    def confidence(self) -> Floats:
        return self.probabilities.max(axis=1)


@dataclass(frozen=True)
class Standard:
    """The share of filed photos that are to be right: over all, and in the named classes."""

    accuracy: float = DEFAULT_ACCURACY
    stricter: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for share in self.accuracy, *self.stricter.values():
            if not 0 <= share < 1:
                raise HandfulError(f"an accuracy is from 0 to under 100%, not {share:.0%}")
        if laxer := [name for name, share in self.stricter.items() if share < self.accuracy]:
            raise HandfulError(f"the accuracy for {some(laxer)} is under that for all classes")

    @classmethod
    def of(cls, accuracy: Share, stricter: Mapping[str, Share]) -> Self:
        return cls(_share(accuracy), {name: _share(each) for name, each in stricter.items()})

    def met_by(self, answers: Answers, assessment: Assessment) -> Mask:
        """The photos to file: the surest, for as long as their mean confidence is high enough."""
        confidence, guesses = answers.confidence, answers.guesses
        filed = _surest(confidence, answers.known, self.accuracy)
        for label, share in self._by_label(assessment).items():
            filed &= (guesses != label) | _surest(confidence, filed & (guesses == label), share)
        return filed

    def caveat(self, assessment: Assessment) -> str | None:
        """A sentence for the user, if the labelled photos cannot promise this standard."""
        claims = [("", self.accuracy, sum(assessment.scenes.values()))]
        for label, share in self._by_label(assessment).items():
            name = assessment.classes[label]
            claims.append((f" in {name}", share, assessment.scenes.get(name, 0)))
        shortfalls = [
            f"{100 * share:g}%{where} takes {_scenes_to_show(share)} distinct photos, "
            f"and there are {count:.0f}"
            for where, share, count in claims
            if round(count) < _scenes_to_show(share)
        ]
        if shortfalls:
            return f"The labels are too few to promise that accuracy: {'; '.join(shortfalls)}."
        outcomes = assessment.outcomes
        confidence = np.array([each.confidence for each in outcomes], np.float32)
        sure = _surest(confidence, np.ones(len(outcomes), bool), self.accuracy)
        found = Assessment(assessment.classes, compress(outcomes, sure)).accuracy
        if found and found.high < self.accuracy:
            return f"That accuracy is in doubt: held-out photos that were as sure scored {found}."
        return None

    def _by_label(self, assessment: Assessment) -> dict[int, float]:
        shares = {class_name(name): share for name, share in self.stricter.items()}
        if unknown := sorted(shares.keys() - set(assessment.classes)):
            raise HandfulError(
                f"the model has no class '{unknown[0]}' (classes: {some(assessment.classes)})"
            )
        return {assessment.classes.index(name): share for name, share in shares.items()}


def _share(given: Share) -> float:
    try:
        number = float(str(given).removesuffix("%"))
    except ValueError:
        raise HandfulError(f"write an accuracy as in 95% or 0.95, not as '{given}'") from None
    return number / 100 if number > 1 or str(given).endswith("%") else number


def _surest(confidence: Floats, among: Mask, share: float) -> Mask:
    ranked = np.sort(confidence[among].astype(float))[::-1]
    enough = ranked[ranked.cumsum() >= share * np.arange(1, len(ranked) + 1)]
    return among & (confidence >= max(enough.min(initial=np.inf), share * LEAST_CONFIDENCE))


def _scenes_to_show(share: float) -> int:
    """So many right answers in a row would be a surprise from any less accurate model."""
    return math.ceil(math.log(1 - LEVEL) / math.log(share)) if share else 0
