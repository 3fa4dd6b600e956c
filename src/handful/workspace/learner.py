"""The model of a folder as it stands, for which each photo is embedded once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from handful.data.augmentation import ORIGINAL
from handful.data.gathering import require_within_limits
from handful.data.images import digest
from handful.data.labelled import Example
from handful.data.parallel import stream
from handful.embedding.store import batch_features
from handful.errors import UnreadableImageError
from handful.heads import Floats
from handful.methods.discriminant import Discriminant
from handful.model.assembly import frozen_model
from handful.model.backbones import embedder_for
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.model.support_set import SupportSet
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
        self._support = SupportSet.empty(Path(backbone).name, embedder_for(backbone))
        self._method = Discriminant()
        self._digests: dict[str, str] = {}
        """Of the entries that have been read."""
        self._last: tuple[list[Example], Model | None] = [], None

    def learn(self, listing: Listing, report: Callable[[int, int], None]) -> Lesson:
        """`report` is told how many of the new photos have been read."""
        require_within_limits([entry.label or "" for entry in listing.labelled], at_least=0)
        entries = [*listing.labelled, *listing.unsorted]
        self._digests = {
            each.id: self._digests[each.id] for each in entries if each.id in self._digests
        }
        new = [entry for entry in entries if entry.id not in self._digests]
        problems: dict[str, str] = {}
        for done, (entry, problem) in enumerate(zip(new, stream(self._read, new), strict=True), 1):
            problems |= {entry.id: problem} if problem else {}
            report(done, len(new))
        model = self._fit(self._distinct(listing.labelled, problems))
        answers = {
            entry.id: model.classify(self.features(entry.path, self._digests[entry.id]), entry.name)
            for entry in listing.unsorted
            if model and entry.id not in problems
        }
        return Lesson(listing, model, answers, problems)

    def features(self, photo: Path, key: str | None = None) -> Floats:
        example = Example(photo, "", key or digest(photo))
        return batch_features([example], self._support.embedder, [ORIGINAL])[0, 0]

    def prepare(self, entry: Entry, key: str | None = None) -> None:
        """Do the work that learning from a photo takes."""
        example = Example(entry.path, "", key or digest(entry.path))
        batch_features([example], self._support.embedder, self._method.support_views)

    def _read(self, entry: Entry) -> str | None:
        try:
            key = digest(entry.path)
            if entry.label is None:
                self.features(entry.path, key)
            else:
                self.prepare(entry, key)
            self._digests[entry.id] = key
        except UnreadableImageError as error:
            return f"Cannot be read: {error.reason(entry.path)}."
        return None

    def _distinct(self, entries: Iterable[Entry], problems: dict[str, str]) -> list[Example]:
        """One of each photo. The rest are added to `problems`."""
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
                photos.append(Example(first.path, first.label or "", key))
        return photos

    def _fit(self, photos: list[Example]) -> Model | None:
        if len({photo.label for photo in photos}) < 2:
            return None
        if photos != self._last[0]:
            self._support = self._support.revised([], photos, self._method.support_views)
            self._last = photos, frozen_model(self._support, self._method)
        return self._last[1]
