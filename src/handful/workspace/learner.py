"""Read a folder's photos, each once, and fit the model that `handful fit` would give."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from handful.data.augmentation import ORIGINAL, View
from handful.data.gathering import require_within_limits
from handful.data.labelled import Example
from handful.data.parallel import stream
from handful.embedding.store import batch_features
from handful.errors import UnreadableImageError
from handful.heads import Floats
from handful.methods.details import Details
from handful.model.assembly import frozen_model
from handful.model.backbones import Backbones, empty_support
from handful.model.model import Model
from handful.model.support_set import hashes_of, to_view
from handful.pile.grouping import like_groups
from handful.workspace.folder import Folder
from handful.workspace.index import Entry
from handful.workspace.listing import Listing

FIRST_GROUPED = 150  # enough to show a large pile's main kinds, and read within seconds
GROWTH = 1.8  # of the photos read, after which they are grouped again
MOST_GROUPED = 600  # more would find no more groups than anybody names


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What has been made of the photos so far. Its keys are their ids."""

    listing: Listing | None = None
    """The one that the model was fitted to."""
    model: Model | None = None
    features: Mapping[str, Floats] = field(default_factory=dict)
    summary: slice = field(default_factory=lambda: slice(None))
    """The features that photos are compared by."""
    problems: Mapping[str, str] = field(default_factory=dict)
    """Why each of these photos is left out."""
    groups: Sequence[Sequence[str]] = ()
    """Like photos that were unsorted when they were grouped, the most typical first."""
    error: str | None = None


class Learner:
    """Leaves out, and names, the photos that `handful fit` would refuse. For one thread."""

    def __init__(self, folder: Folder, backbones: Backbones) -> None:
        self._folder, self._method = folder, Details()
        self._support = empty_support(backbones, self._method)
        self._summary = self._support.embedder.summary
        self._examples: list[Example] = []
        self._model: Model | None = None
        self._features: dict[str, Floats] = {}
        self._hashed: set[str] = set()
        self._viewed: set[str] = set()
        self._unreadable: dict[str, str] = {}
        self._copies: dict[str, str] = {}
        self._groups: list[list[str]] = []

    def knowledge(self, listing: Listing) -> Knowledge:
        problems = self._unreadable | self._copies
        features = dict(self._features)
        return Knowledge(listing, self._model, features, self._summary, problems, self._groups)

    def learn(self, listing: Listing, report: Callable[[int], None]) -> bool:
        """Fit the checked photos, and say if they had changed. `report` hears how many are left."""

        def do(work: Callable[[Entry], object], entries: Sequence[Entry]) -> None:
            for done, _ in enumerate(self._each(work, entries), 1):
                report(len(entries) - done)

        self._forget_all_but(listing)
        if listing.filed_by_model:  # only its digest tells whether a photo is checked
            unknown = [entry for entry in listing.filed if entry.id not in listing.digests]
            do(self._folder.index.digest, unknown)
        checked = listing.checked
        require_within_limits([entry.label or "" for entry in checked], at_least=0)
        do(self._hash, self._not_in(self._hashed, checked))
        examples = self._distinct(checked)
        wanted = to_view(examples, self._method)
        digests = self._folder.index.digests
        do(self._view, [each for each in self.unviewed(checked) if digests.get(each.id) in wanted])
        if changed := examples != self._examples:
            self._model, self._examples = self._fit(examples), examples
        return changed

    def unread(self, entries: Iterable[Entry]) -> list[Entry]:
        return self._not_in(self._features, entries)

    def unviewed(self, entries: Iterable[Entry]) -> list[Entry]:
        return self._not_in(self._viewed, entries)

    def read(self, entries: Sequence[Entry]) -> None:
        """Do the work that answering takes."""
        list(self._each(lambda entry: self._embed(entry, [ORIGINAL]), entries))

    def prepare(self, entries: Sequence[Entry]) -> None:
        """Do the work that learning may take, which is several times as much."""
        list(self._each(self._view, entries))

    def group(self, listing: Listing) -> None:
        """Group the unsorted photos, if enough have been read since the last time."""
        read = [entry.id for entry in listing.unsorted if entry.id in self._features]
        grouped = {id for group in self._groups for id in group}
        sample = sorted(read)[:MOST_GROUPED]  # ids are in no order, unlike files
        if self.unread(listing.unsorted):
            due = len(sample) >= max(FIRST_GROUPED, GROWTH * len(grouped))
        else:
            due = len(set(sample) - grouped) > len(sample) / 2
        if due:
            sample.sort(key=lambda id: listing.digests.get(id, ""))  # so that groups repeat
            features = np.stack([self._features[id][self._summary] for id in sample])
            groups = like_groups(features, round(math.sqrt(len(sample))))
            self._groups = [[sample[row] for row in rows] for rows in groups]

    def _each(self, work: Callable[[Entry], object], entries: Sequence[Entry]) -> Iterator[None]:
        def attempt(entry: Entry) -> None:
            entry = self._folder.current(entry)
            try:
                work(entry)
            except UnreadableImageError as error:
                if self._folder.current(entry) is not entry:  # an edit moved it meanwhile
                    return attempt(entry)
                self._unreadable[entry.id] = f"Cannot be read: {error.reason(entry.path)}."
            return None

        return stream(attempt, entries)

    def _not_in(self, done: Container[str], entries: Iterable[Entry]) -> list[Entry]:
        return [each for each in entries if not (each.id in done or each.id in self._unreadable)]

    def _hash(self, entry: Entry) -> None:
        hashes_of([self._embed(entry, [ORIGINAL])])  # cached for the fit
        self._hashed.add(entry.id)

    def _view(self, entry: Entry) -> None:
        self._embed(entry, self._method.support_views)
        self._viewed.add(entry.id)

    def _embed(self, entry: Entry, views: Sequence[View]) -> Example:
        example = Example(entry.path, "", self._folder.index.digest(entry))
        original = batch_features([example], self._support.embedder, views)[0, 0]
        self._features[entry.id] = original.copy()  # which lets go of the other views
        return example

    def _forget_all_but(self, listing: Listing) -> None:
        present = {entry.id for entry in listing.entries if not entry.removed}
        self._hashed &= present
        self._viewed &= present
        self._features = {id: each for id, each in self._features.items() if id in present}
        self._unreadable = {id: each for id, each in self._unreadable.items() if id in present}

    def _distinct(self, entries: Iterable[Entry]) -> list[Example]:
        """One of each photo, and none of a photo that is in two classes."""
        copies: dict[str, list[Entry]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.id in self._hashed:
                copies[self._folder.index.digest(entry)].append(entry)
        examples, self._copies = [], {}
        for key, (first, *others) in copies.items():
            if other := next((each for each in others if each.label != first.label), None):
                clash = f"Left out, as the same photo is in {first.label} and {other.label}."
                self._copies |= {each.id: clash for each in (first, *others)}
            else:
                self._copies |= {each.id: f"Counted once, with {first.name}." for each in others}
                examples.append(Example(first.path, first.label or "", key))
        return examples

    def _fit(self, examples: list[Example]) -> Model | None:
        if len({example.label for example in examples}) < 2:
            return None
        self._support = self._support.revised([], examples, self._method)
        return frozen_model(self._support, self._method)
