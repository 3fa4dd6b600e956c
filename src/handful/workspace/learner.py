"""The model of a folder as it stands, for which each photo is embedded once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from handful.data.gathering import require_within_limits
from handful.data.images import digest
from handful.data.labelled import Example
from handful.data.parallel import stream
from handful.embedding.backbones import embedder_for
from handful.embedding.store import Stored, embed_views
from handful.errors import UnreadableImageError
from handful.heads import Floats
from handful.methods.discriminant import Discriminant
from handful.model.assembly import Embedded, frozen_model
from handful.model.model import Model, Prediction, SupportPhoto
from handful.trust.copies import perceptual_hash
from handful.workspace.folder import Entry, Listing


@dataclass(frozen=True)
class Lesson:
    """What was made of one listing. Photos are keyed by their ids."""

    listing: Listing | None = None
    model: Model | None = None
    answers: dict[str, Prediction] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of these photos was left out."""
    error: str | None = None

    def by_doubt(self, entries: Iterable[Entry]) -> list[Entry]:
        """Photos with no answer, then those like no class, then the rest; least certain first."""

        def certainty(entry: Entry) -> tuple[bool, float]:
            answer = self.answers.get(entry.id)
            return (answer.status == "ok", answer.confidence or 0) if answer else (False, 0)

        return sorted(entries, key=certainty)


class Learner:
    """Gives the model that `handful fit` would, leaving out the photos that it would refuse."""

    def __init__(self, backbone: str) -> None:
        self._backbone, self._embedder = Path(backbone).name, embedder_for(backbone)
        self._method = Discriminant()
        self._digests: dict[str, str] = {}
        self._examples: dict[str, tuple[Stored, str]] = {}
        """The views and the perceptual hash of each photo that can be learnt from, by digest."""
        self._features: dict[str, Floats] = {}
        """Of the photos that are only to be classified, by digest."""
        self._last: tuple[list[SupportPhoto], Model | None] = [], None

    def learn(self, listing: Listing, report: Callable[[int, int], None]) -> Lesson:
        """`report` is told how many of the new photos have been read."""
        require_within_limits([entry.label or "" for entry in listing.labelled], at_least=0)
        new = [entry for entry in listing.labelled if self._digest(entry) not in self._examples]
        new += [entry for entry in listing.unsorted if self._digest(entry) not in self._features]
        problems: dict[str, str] = {}
        for done, (entry, problem) in enumerate(zip(new, stream(self._read, new), strict=True), 1):
            problems |= {entry.id: problem} if problem else {}
            report(done, len(new))
        model = self._fit(self._distinct(listing.labelled, problems))
        answers = {
            entry.id: model.classify(self._features[self._digests[entry.id]], entry.name)
            for entry in listing.unsorted
            if model and entry.id not in problems
        }
        return Lesson(listing, model, answers, problems)

    def features(self, photo: Path) -> Floats:
        if (key := digest(photo)) not in self._features:
            self._features[key] = self._embedder.embed(photo)
        return self._features[key]

    def prepare(self, entry: Entry) -> None:
        """Do the work that learning from a photo takes."""
        if (key := self._digest(entry) or digest(entry.path)) not in self._examples:
            views = embed_views([Example(entry.path, "", key)], self._embedder, self._method)
            self._examples[key] = views[:, 0], perceptual_hash(entry.path)

    def _digest(self, entry: Entry) -> str | None:
        return self._digests.get(entry.id)

    def _read(self, entry: Entry) -> str | None:
        try:
            self._digests[entry.id] = digest(entry.path)
            if entry.label is None:
                self.features(entry.path)
            else:
                self.prepare(entry)
        except UnreadableImageError as error:
            return f"Cannot be read: {error.reason(entry.path)}."
        return None

    def _distinct(self, entries: Iterable[Entry], problems: dict[str, str]) -> list[SupportPhoto]:
        """One of each photo, in the order that `fit` takes. The rest are added to `problems`."""
        copies: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.id not in problems:
                copies[self._digests[entry.id]].append(entry)
        photos = []
        for key, (first, *others) in copies.items():
            if other := next((each for each in others if each.label != first.label), None):
                clash = f"Left out, as the same photo is in {first.label} and {other.label}."
                problems |= {each.id: clash for each in (first, *others)}
            else:
                problems |= {each.id: f"Counted once, with {first.name}." for each in others}
                photos.append(
                    SupportPhoto(first.name, first.label or "", key, self._examples[key][1])
                )
        return sorted(photos, key=lambda photo: (photo.label, photo.digest))

    def _fit(self, photos: list[SupportPhoto]) -> Model | None:
        if len({photo.label for photo in photos}) < 2:
            return None
        if photos != self._last[0]:
            features = np.stack([self._examples[photo.digest][0] for photo in photos], axis=1)
            embedded = Embedded(photos, features, self._backbone, self._embedder)
            self._last = photos, frozen_model(embedded, self._method)
        return self._last[1]
