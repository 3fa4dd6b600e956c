"""Means over episodes, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from scipy.special import stdtrit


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


def mean_and_ci95(shares: Sequence[float] | npt.NDArray[np.floating]) -> tuple[float, float]:
    """The mean and the half-width of its Student's t interval, both in percent."""
    percent = 100 * np.asarray(shares, dtype=np.float64)
    standard_error = percent.std(ddof=1) / np.sqrt(len(percent))
    return float(percent.mean()), float(stdtrit(len(percent) - 1, 0.975) * standard_error)
