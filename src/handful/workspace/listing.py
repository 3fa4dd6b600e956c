"""A folder's photos at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from time import time_ns

from handful.data.names import class_name
from handful.data.unchecked import is_unchecked
from handful.workspace.index import Entry
from handful.workspace.layout import label_of
from handful.workspace.records import Verdict


@dataclass(frozen=True, eq=False)
class Listing:
    class_names: Sequence[str]
    entries: Sequence[Entry]
    digests: Mapping[str, str]
    """By id. It fills as photos are read."""
    filed_by_model: Mapping[str, str]
    verdicts: Mapping[str, Verdict]
    version: str = field(default_factory=lambda: f"{time_ns():x}")

    @cached_property
    def classes(self) -> dict[str, list[Entry]]:
        classes: dict[str, list[Entry]] = {name: [] for name in self.class_names}
        for entry in self.filed:
            classes.setdefault(entry.label or "", []).append(entry)
        return classes

    @cached_property
    def filed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.label is not None]

    @cached_property
    def unsorted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.label is None and not entry.removed]

    @cached_property
    def removed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.removed]

    @cached_property
    def removed_classes(self) -> dict[str, list[Entry]]:
        classes: dict[str, list[Entry]] = {}
        for entry in self.removed:
            label = label_of(tuple(entry.name.split("/")[1:]))
            if label is not None and label not in self.classes:
                classes.setdefault(label, []).append(entry)
        return classes

    @property
    def checked(self) -> list[Entry]:
        return [entry for entry in self.filed if not self.is_unchecked(entry)]

    @property
    def unchecked(self) -> list[Entry]:
        return [entry for entry in self.filed if self.is_unchecked(entry)]

    def is_unchecked(self, entry: Entry) -> bool:
        folder = self.filed_by_model.get(self.digests.get(entry.id, ""))
        filed_in = folder and class_name(folder)
        return entry.label is not None and is_unchecked(filed_in, entry.label, self.classes)

    def verdict(self, entry: Entry) -> Verdict:
        return self.verdicts.get(self.digests.get(entry.id, ""), {})
