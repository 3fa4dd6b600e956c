"""What a model says about a photo."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Status: TypeAlias = Literal["ok", "unknown", "unreadable"]


@dataclass(frozen=True)
class Neighbour:
    """A photo that the model was fitted on, and its cosine with the one that was asked about."""

    name: str
    label: str
    similarity: float


@dataclass(frozen=True)
class Prediction:
    """One photo's answer. A list of them makes a pandas DataFrame with the CSV's columns.

    Attributes:
        path: The photo as it was given or found.
        label: The best guess if the status is `ok`, and otherwise None.
        best_guess: The likeliest class, even for an unknown photo.
        confidence: The probability of `best_guess`, if the photo is of one of the classes.
        status: `ok`; `unknown` for a photo unlike those that were taught; or `unreadable`.
        probabilities: The same for every class.
        nearest: The three likest photos that the model was fitted on.
        error: Why the photo is unreadable.
        evidence: If it was asked for, rows of numbers from 0 to 1 that cover the upright photo,
            and are highest where it spoke most for `best_guess`.

    Example:
        >>> (answer,) = model.predict("tom.jpg")
        >>> print(answer.label or "none of these", answer.confidence)
    """

    path: str
    label: str | None = field(init=False)
    best_guess: str | None = None
    confidence: float | None = None
    status: Status = "ok"
    probabilities: dict[str, float] = field(default_factory=dict, repr=False)
    nearest: tuple[Neighbour, ...] = field(default=(), repr=False)
    error: str | None = None
    evidence: list[list[float]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.best_guess if self.status == "ok" else None)

    def as_dict(self) -> dict[str, Any]:
        """The object that `predict --json` prints."""
        nearest = [vars(neighbour) for neighbour in self.nearest]
        given = {key: each for key, each in vars(self).items() if each or key != "evidence"}
        return {"path": self.path, "label": self.label} | given | {"nearest": nearest}
