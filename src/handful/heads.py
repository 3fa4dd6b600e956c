"""The one kind of head that every method yields: a linear map of unit-length features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.float32]
Indices: TypeAlias = npt.NDArray[np.intp]


@dataclass(frozen=True)
class Head:
    weight: Floats
    """[E, N, D]"""
    bias: Floats
    """[E, N]"""

    @classmethod
    def unbiased(cls, weight: Floats) -> Self:
        return cls(weight, np.zeros_like(weight[..., 0]))

    @classmethod
    def nearest(cls, centres: Floats) -> Self:
        """Scores that rank the centres as their distance from the query does."""
        return cls(centres, -np.vecdot(centres, centres) / 2)

    @classmethod
    def concatenate(cls, heads: Sequence[Self]) -> Self:
        weight = np.concatenate([head.weight for head in heads])
        return cls(weight, np.concatenate([head.bias for head in heads]))

    def __call__(self, features: Floats) -> Floats:
        """Scores [E, Q, N] of features [E, Q, D]."""
        return features @ self.weight.mT + self.bias[..., None, :]


def unit(features: Floats) -> Floats:
    lengths = np.sqrt(np.vecdot(features, features))[..., None]
    return features / np.maximum(lengths, 1e-12)


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
