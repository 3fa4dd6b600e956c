"""Handful as a scikit-learn estimator."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import numpy.typing as npt
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from handful.data.folders import class_name
from handful.data.images import Photo
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import UnreadableImageError
from handful.model.archive import save
from handful.model.evaluation import evaluate
from handful.model.fitting import fit

Photos: TypeAlias = Photo | Iterable[Photo]


class FewShotClassifier(ClassifierMixin, BaseEstimator):
    """Learn image classes from a few photos each. The settings are those of `handful.fit`.

    `X` holds paths, PIL images or arrays. It may also be a folder: of class folders, in place of
    `y`, or of photos to predict. As scikit-learn expects, `predict` always names a class;
    `model_.predict` also tells which photos are unlike them all.
    """

    def __init__(
        self,
        method: str | None = None,
        backbone: str | Path = DEFAULT_BACKBONE,
        thorough: bool = False,
        base: str | Path | None = None,
    ) -> None:
        self.method = method
        self.backbone = backbone
        self.thorough = thorough
        self.base = base

    def fit(self, X: Photos, y: npt.ArrayLike | None = None) -> Self:
        labels = None if y is None else column_or_1d(y)
        self.model_ = fit(X, labels, **self.get_params())
        self.classes_ = np.unique(self.model_.classes if labels is None else labels)
        return self

    def predict_proba(self, X: Photos) -> npt.NDArray[np.float64]:
        """Calibrated probabilities, with a column for each of `classes_`."""
        check_is_fitted(self)
        names = [class_name(str(label)) for label in self.classes_]
        rows = []
        for prediction in self.model_.stream(X):
            if prediction.error:
                raise UnreadableImageError(f"cannot read {prediction.error}")
            rows.append(np.array([prediction.probabilities[name] for name in names]))
        probabilities = np.reshape(rows, (-1, len(names)))
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Photos) -> npt.NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(
        self, X: Photos, y: npt.ArrayLike | None = None, sample_weight: npt.ArrayLike | None = None
    ) -> float:
        """Accuracy. Given a folder of class folders, it is that of `handful evaluate`."""
        if y is not None:
            return super().score(X, y, sample_weight)
        check_is_fitted(self)
        return evaluate(self.model_, X).as_dict()["accuracy"]

    def save(self, path: str | Path) -> None:
        """Write the file that `handful.load` and every command read."""
        check_is_fitted(self)
        save(self.model_, path)
