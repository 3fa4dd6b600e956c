"""Which answers are sure enough to be filed without a check."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from handful.heads import Floats, Indices, Mask
from handful.trust.assessment import Assessment

DEFAULT_ACCURACY = 0.95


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

    def met_by(self, answers: Answers, assessment: Assessment) -> Mask:
        """The photos to file. The rest are unknown or doubtful."""
        order = np.argsort(-answers.confidence)
        order = order[answers.known[order]]
        means = answers.confidence[order].cumsum() / np.arange(1, len(order) + 1)
        return np.isin(np.arange(len(answers.known)), order[means >= self.accuracy])

    def caveat(self, assessment: Assessment) -> str | None:
        """A sentence for the user, if the labels are too few to promise this standard."""
        return None
