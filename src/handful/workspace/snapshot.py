"""A listing together with the latest knowledge, which may be of an earlier one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from handful.errors import HandfulError
from handful.heads import Floats, blocks
from handful.model.model import Model
from handful.model.prediction import Prediction
from handful.trust.assessment import Outcome
from handful.trust.selection import Answers, Standard
from handful.workspace.index import Entry
from handful.workspace.learner import Knowledge
from handful.workspace.listing import Listing


@dataclass(frozen=True)
class Guess:
    entry: Entry
    label: str | None = None
    confidence: float = 0
    known: bool = False


@dataclass(frozen=True, eq=False)
class Snapshot:
    listing: Listing
    knowledge: Knowledge

    @property
    def learning(self) -> bool:
        return self.knowledge.listing is not self.listing

    @cached_property
    def unread(self) -> int:
        return self.unread_among(self.listing.unsorted) + self.unread_among(self.listing.filed)

    @property
    def settled(self) -> bool:
        return not self.learning and (not self.unread or self.knowledge.error is not None)

    @property
    def model(self) -> Model | None:
        """None too while it knows a class by a former name."""
        model = self.knowledge.model
        return model if model and set(model.classes) <= self.listing.classes.keys() else None

    def require_model(self) -> Model:
        if not self.model:
            raise HandfulError(
                self.knowledge.error or "There is no model until two classes have a checked photo."
            )
        return self.model

    def unread_among(self, entries: Sequence[Entry]) -> int:
        features, problems = self.knowledge.features, self.knowledge.problems
        return sum(not (each.id in features or each.id in problems) for each in entries)

    def read(self, entries: Sequence[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry.id in self.knowledge.features]

    def summaries(self, entries: Sequence[Entry]) -> Floats:
        features, summary = self.knowledge.features, self.knowledge.summary
        return np.stack([features[entry.id][summary] for entry in entries])

    def scores(self, entries: Sequence[Entry]) -> Floats:
        head, features = self.require_model().head, self.knowledge.features
        stacks = (
            np.stack([features[e.id] for e in entries[each]]) for each in blocks(len(entries))
        )
        return np.concatenate([head(each[None])[0] for each in stacks])

    def answers(self, entries: Sequence[Entry]) -> Answers:
        return self.require_model().judge(self.scores(entries), self.summaries(entries))

    @cached_property
    def pile(self) -> list[Guess]:
        """The unsorted photos that have been read."""
        entries = self.read(self.listing.unsorted)
        if not (self.model and entries):
            return [Guess(entry) for entry in entries]
        answers, classes = self._answers, self.model.classes
        rows = answers.guesses.tolist(), answers.confidence.tolist(), answers.known.tolist()
        return [
            Guess(entry, classes[guess], confidence, known) if confidence else Guess(entry)
            for entry, guess, confidence, known in zip(entries, *rows, strict=True)
        ]

    @cached_property
    def by_digest(self) -> dict[str | None, Entry]:
        """The checked photos."""
        return {self.listing.digests.get(entry.id): entry for entry in self.listing.checked}

    @property
    def suspects(self) -> list[tuple[Entry, Outcome]]:
        """The photos that look mislabelled, less those that the user has confirmed."""
        return [
            (entry, outcome)
            for outcome in (self.model.assessment.suspects if self.model else [])
            if (entry := self.by_digest.get(outcome.digest))
            and entry.label == outcome.label
            and not self.listing.verdict(entry).get(outcome.label)
        ]

    def sure_enough(self, standard: Standard) -> dict[str, str]:
        """The class of each unsorted photo that may be filed without a check, by id."""
        model = self.require_model()
        if not self.pile:
            return {}
        met = standard.met_by(self._answers, model.assessment)
        return {
            guess.entry.id: guess.label
            for guess, sure in zip(self.pile, met, strict=True)
            # The record is by content, so it would make a checked copy count as unchecked.
            if sure and guess.label and self.listing.digests[guess.entry.id] not in self.by_digest
        }

    def prediction(self, entry: Entry) -> Prediction | None:
        """A guess that the user has ruled out is no label."""
        if not (self.model and entry.id in self.knowledge.features):
            return None
        answer = self.model.classify(self.knowledge.features[entry.id], entry.name)
        allowed = self.listing.verdict(entry).get(answer.best_guess or "", True)
        return answer if allowed else replace(answer, status="unknown")

    def predictions(self) -> Iterator[Prediction]:
        """For the unsorted photos, in the form that `handful predict` gives."""
        self.require_model()
        for entry in sorted(self.listing.unsorted, key=lambda entry: entry.name):
            problem = self.knowledge.problems.get(entry.id)
            yield self.prediction(entry) or Prediction(
                entry.name, status="unreadable", error=problem
            )

    @cached_property
    def _answers(self) -> Answers:
        """For the pile. A class that the user has ruled out for a photo has no chance."""
        model, entries = self.require_model(), self.read(self.listing.unsorted)
        answers = self.answers(entries)
        chances, known = answers.probabilities.copy(), answers.known.copy()
        for row, entry in enumerate(entries):
            for label, right in self.listing.verdict(entry).items():
                if not right and label in model.classes:
                    chances[row, model.classes.index(label)] = 0
        known &= chances.argmax(axis=1) == answers.guesses
        return replace(answers, probabilities=chances, known=known)
