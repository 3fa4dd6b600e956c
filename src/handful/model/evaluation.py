"""Score a model on labelled photos, leaving out those that it was fitted on."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from handful.data.containers import Photos
from handful.data.gathering import gather
from handful.data.labelled import LabelledPhotos
from handful.data.pairing import Groups, Labels
from handful.embedding.store import features_of
from handful.errors import HandfulError, some
from handful.heads import Floats, Indices
from handful.model.archive import as_model
from handful.model.model import Model
from handful.model.support_set import SupportSet, group_key, hashes_of, unique_names
from handful.trust.assessment import Assessment, Outcome
from handful.trust.scenes import scene_weights

RADIUS_SHARE = 0.7  # to leave a photo out takes more proof than to keep two in one fold


@dataclass(frozen=True)
class Evaluation:
    """What `handful.evaluate` found, and which photos it left out."""

    assessment: Assessment
    """Of the best guess, whether or not the photo was called unknown."""
    twins: dict[str, str]
    """Left out, each with its twin: the model's own photo, of the same scene or group."""
    other_classes: list[str]
    """Left out: the model does not have these classes."""
    other_photos: int
    others_called_unknown: int
    others_taken_for: dict[str, dict[str, int]]
    """For each of those classes, how many of its photos got each label."""
    features: Floats
    """Of each scored photo."""

    @property
    def fitted_on(self) -> list[str]:
        return list(self.twins)

    def as_dict(self) -> dict[str, Any]:
        counts = {
            key: value for key, value in vars(self).items() if key not in ("assessment", "features")
        }
        return self.assessment.as_dict() | counts | {"fitted_on": self.fitted_on}


def evaluate(
    model: Model | str | Path,
    photos: Photos | LabelledPhotos,
    labels: Labels | None = None,
    *,
    groups: Groups | None = None,
) -> Evaluation:
    """Score a model on labelled photos, leaving out those that it was fitted on.

    Args:
        model: The model to score, or its file.
        photos: As for `handful.fit`, though one class is enough.
        labels: As for `handful.fit`.
        groups: As for `handful.fit`.

    Raises:
        HandfulError: A photo cannot be read, or none is new and of a class that the model has.

    Example:
        >>> print(handful.evaluate(model, "labelled/").assessment.accuracy)
    """
    model = as_model(model)
    given = (
        photos if isinstance(photos, LabelledPhotos) else gather(photos, labels, groups, at_least=1)
    )
    others = sorted(set(given.classes) - set(model.classes))
    if others == given.classes:
        raise HandfulError(f"the model has none of these classes: {some(others)}")

    features = features_of(given.examples, model.support.embedder)[0]
    summaries = features[:, model.support.embedder.summary]
    twins, scenes = _look_alikes(model.support, given, summaries)
    answers = model.answer(features)
    guesses = [model.classes[each] for each in answers.guesses]
    fitted_on, scored, strangers = {}, [], defaultdict[str, Counter[str]](Counter)
    for row, (example, name) in enumerate(
        zip(given.examples, unique_names(given.examples), strict=True)
    ):
        if twins[row]:
            fitted_on[name] = twins[row]
        elif example.label in others:
            strangers[example.label][guesses[row] if answers.known[row] else ""] += 1
        else:
            scored.append((row, name))
    if not scored:
        raise HandfulError("the model was fitted on all of these photos; give it new ones to score")

    rows = [row for row, _ in scored]
    outcomes = [
        Outcome(
            name,
            given.examples[row].label,
            given.examples[row].digest,
            guess=guesses[row],
            confidence=float(answers.probabilities[row].max()),
            label_probability=float(
                answers.probabilities[row, model.classes.index(given.examples[row].label)]
            ),
            unknown=not answers.known[row],
            weight=float(weight),
        )
        for (row, name), weight in zip(scored, scene_weights(scenes[rows]), strict=True)
    ]
    return Evaluation(
        Assessment(model.classes, outcomes),
        twins=fitted_on,
        other_classes=others,
        other_photos=sum(each.total() for each in strangers.values()),
        others_called_unknown=sum(each.pop("", 0) for each in strangers.values()),
        others_taken_for={name: dict(each.most_common()) for name, each in strangers.items()},
        features=summaries[rows],
    )


def _look_alikes(
    support: SupportSet, given: LabelledPhotos, features: Floats
) -> tuple[list[str], Indices]:
    """The name of each photo's twin in the support, if it has one, and each photo's scene."""
    numbers = {
        name: index for index, name in enumerate(dict.fromkeys([*support.classes, *given.classes]))
    }
    labels = np.array([numbers[example.label] for example in given.examples])
    placed = support.likeness.place(features, hashes_of(given.examples), labels).narrowed(
        RADIUS_SHARE
    )
    groups = [group_key(example) for example in given.examples]
    alike = support.likeness.twins(placed, support.placed.narrowed(RADIUS_SHARE))
    names = {
        key: photo.name for photo in support.photos for key in (photo.digest, photo.group) if key
    }

    def twin(digest: str, group: str | None, row: int) -> str:
        told_apart = group and support.photos[row].group
        by_look = "" if row < 0 or told_apart else support.photos[row].name
        return names.get(digest) or names.get(group or "") or by_look

    digests = (example.digest for example in given.examples)
    return list(map(twin, digests, groups, alike)), support.likeness.scenes(placed, groups)
