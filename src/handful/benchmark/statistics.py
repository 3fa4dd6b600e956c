"""Means over episodes, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from scipy.special import stdtrit

from handful.heads import Floats
from handful.task import Method


@dataclass(frozen=True)
class Result:
    """One row of a benchmark. Accuracies and gains are in percent."""

    method: str
    shots: int
    episodes: int
    accuracy: float
    ci95: float
    gain: float
    """Over the first method, on the same episodes."""
    gain_ci95: float
    seconds_per_episode: float
    transductive: bool = False
    """Whether the method saw the episode's queries together, without their labels."""
    reference: bool = False
    """Whether this is the row that the gains of those after it are paired against."""

    @property
    def accuracy_text(self) -> str:
        return f"{self.accuracy:.2f} ± {self.ci95:.2f}"

    @property
    def gain_text(self) -> str:
        return f"{self.gain:+.2f} ± {self.gain_ci95:.2f}"


def paired(
    methods: Sequence[Method], shots: int, scored: Sequence[tuple[Floats, float]]
) -> list[Result]:
    """Rows from each method's accuracies on the same episodes, and its seconds per episode."""
    first = scored[0][0]
    return [
        Result(
            str(method),
            shots,
            len(accuracy),
            *mean_and_ci95(accuracy),
            *mean_and_ci95(accuracy - first),
            seconds,
            method.transductive,
            reference=row == 0,
        )
        for row, (method, (accuracy, seconds)) in enumerate(zip(methods, scored, strict=True))
    ]


def mean_and_ci95(shares: Sequence[float] | npt.NDArray[np.floating]) -> tuple[float, float]:
    """The mean and the half-width of its Student's t interval, both in percent."""
    percent = 100 * np.asarray(shares, dtype=np.float64)
    standard_error = percent.std(ddof=1) / np.sqrt(len(percent))
    return float(percent.mean()), float(stdtrit(len(percent) - 1, 0.975) * standard_error)
