"""Handful as a scikit-learn estimator."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import numpy.typing as npt
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from handful.data.containers import CHANNELS, Photos, holds_pixels
from handful.data.gathering import gather
from handful.data.names import cell_text, label_text, single_value
from handful.data.pairing import Groups, Labels, is_in_order, values_of
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.errors import HandfulError, UnreadableImageError
from handful.model.archive import save
from handful.model.evaluation import evaluate
from handful.model.fitting import fit


class FewShotClassifier(ClassifierMixin, BaseEstimator):
    """Learn image classes from a few photos each. The settings are those of `handful.fit`.

    `X` has a photo in each row: a path, a PIL image, an array or a tensor. `X`, `y` and `groups`
    may also be anything else that `handful.fit` takes, such as a folder of class folders. As
    scikit-learn expects, `predict` always names a class; `model_.predict` also tells which photos
    are unlike them all.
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

    def fit(self, X: Photos, y: Labels | None = None, groups: Groups | None = None) -> Self:
        """Photos of one group, such as a part or a patient, count once in the estimate."""
        values = _targets(y) if is_in_order(y, X) else None
        photos = gather(_rows(X), y if values is None else values, groups)
        self.model_ = fit(photos, **self.get_params())
        # As in scikit-learn, classes keep the type of `y`. Of "cat" and "cat ", the first stands.
        by_name = {label_text(value): value for value in reversed(values or self.model_.classes)}
        self.classes_ = np.unique(np.array(list(by_name.values())))
        return self

    def predict_proba(self, X: Photos) -> npt.NDArray[np.float64]:
        """Calibrated probabilities, with a column for each of `classes_`."""
        check_is_fitted(self)
        names = [label_text(label) for label in self.classes_]
        rows = []
        for prediction in self.model_.stream(_rows(X)):
            if prediction.error:
                raise UnreadableImageError(f"cannot read {prediction.error}")
            rows.append(np.array([prediction.probabilities[name] for name in names]))
        probabilities = np.reshape(rows, (-1, len(names)))
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Photos) -> npt.NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(
        self, X: Photos, y: Labels | None = None, sample_weight: npt.ArrayLike | None = None
    ) -> float:
        """Accuracy. Given class folders or a table, it is that of `handful evaluate`."""
        check_is_fitted(self)
        if is_in_order(y, X):
            truth = [cell_text(label) for label in _targets(y)]
            guesses = [cell_text(label) for label in self.predict(X)]
            return float(accuracy_score(truth, guesses, sample_weight=sample_weight))
        return evaluate(self.model_, gather(X, y, at_least=1)).as_dict()["accuracy"]

    def save(self, path: str | Path) -> None:
        """Write the file that `handful.load` and every command read."""
        check_is_fitted(self)
        save(self.model_, path)


def _targets(y: Labels | None) -> list[object]:
    """Labels of one type, as they will be in `classes_`."""
    values = [single_value(label) for label in values_of(y)]
    for value in values:
        label_text(value)  # refuses a gap, which NumPy would turn into the text "nan"
    return list(np.array(values))


def _rows(X: Any) -> Any:
    """The first axis of an array counts photos, unless the array is plainly one colour photo."""
    if not holds_pixels(X) or (X.ndim == 3 and X.shape[2] in CHANNELS):
        return X
    if X.ndim < 3:
        raise HandfulError(
            f"each row of X must be a photo, but X has the shape {tuple(X.shape)}; "
            "reshape it to (photos, height, width), or put a single grey photo in a list"
        )
    return list(X)
