"""What a method learns: a scorer, which turns a photo's features into a score for each class.

E counts episodes, Q query photos, N classes and D features.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.float32]
Indices: TypeAlias = npt.NDArray[np.intp]
Mask: TypeAlias = npt.NDArray[np.bool_]

BLOCK = 512
SCORERS: dict[str, type["Scorer"]] = {}


@dataclass(frozen=True)
class Scorer(ABC):
    """A frozen dataclass of arrays, each with a leading axis of episodes.

    Its fields are what a model file stores, under the `kind` that the subclass declares. Its
    scores need only rank the classes: a model calibrates them with a temperature of its own.

    Example:
        >>> @dataclass(frozen=True)
        ... class Squared(Scorer, kind="squared"):
        ...     weight: np.ndarray
        ...     onnx = "products = MatMul(weight, embedding)  scores = Mul(products, products)"
        ...
        ...     def __call__(self, features):
        ...         return (features @ self.weight.mT) ** 2
    """

    kind: ClassVar[str]
    onnx: ClassVar[str] = ""
    """For export: ONNX statements that take `embedding` [D] and the fields to `scores` [N]."""

    def __init_subclass__(cls, kind: str = "") -> None:
        cls.kind = kind or cls.__qualname__
        SCORERS[cls.kind] = cls

    @abstractmethod
    def __call__(self, features: Floats) -> Floats:
        """Scores [E, Q, N] of features [E, Q, D]."""

    def arrays(self) -> dict[str, npt.NDArray[Any]]:
        """The first episode's arrays, by the names of their fields."""
        return {field.name: getattr(self, field.name)[0] for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, npt.NDArray[Any]]) -> Self:
        return cls(**{field.name: arrays[field.name][None] for field in fields(cls)})

    @classmethod
    def concatenate(cls, scorers: Sequence[Self]) -> Self:
        columns = ([getattr(each, field.name) for each in scorers] for field in fields(cls))
        return cls(*map(np.concatenate, columns))

    def is_finite(self) -> bool:
        arrays = (each for each in vars(self).values() if isinstance(each, np.ndarray))
        return all(np.isfinite(each.sum()) for each in arrays)


@dataclass(frozen=True)
class Head(Scorer, kind="linear"):
    """A linear map of the features."""

    weight: Floats
    """[E, N, D]"""
    bias: Floats
    """[E, N]"""

    onnx = "products = MatMul(weight, embedding)  scores = Add(products, bias)"

    @classmethod
    def unbiased(cls, weight: Floats) -> Self:
        return cls(weight, np.zeros_like(weight[..., 0]))

    @classmethod
    def nearest(cls, centres: Floats) -> Self:
        """Scores that rank the centres as their distance from the query does."""
        return cls(centres, -np.vecdot(centres, centres) / 2)

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weight.mT + self.bias[..., None, :]


@dataclass(frozen=True)
class Attention(Scorer, kind="attention"):
    """Each support photo votes for its class, by the exponential of its product with a query."""

    keys: Floats
    """[E, S, D]"""
    votes: Floats
    """[E, S, N]"""

    onnx = (
        "products = MatMul(keys, embedding)  attention = Exp(products)  "
        "tally = MatMul(attention, votes)  scores = Log(tally)"
    )

    def __call__(self, features: Floats) -> Floats:
        return np.log(np.exp(features @ self.keys.mT) @ self.votes)


def unit(features: Floats) -> Floats:
    """The features, scaled to unit length along their last axis."""
    lengths = np.sqrt(np.vecdot(features, features))[..., None]
    return features / np.maximum(lengths, 1e-12)


def blocks(rows: int) -> list[slice]:
    """Runs of rows, so that a table of every pair of photos is never held whole."""
    return [slice(start, start + BLOCK) for start in range(0, max(rows, 1), BLOCK)]


def nearest_similarity(queries: Floats, others: Floats) -> Floats:
    """Each query's greatest product with any of `others`."""
    return np.concatenate([(queries[each] @ others.T).max(axis=1) for each in blocks(len(queries))])
