"""`suggest` and `sort` on the practical suite's piles, with the true labels playing the user.

python benchmarks/piles.py DATA [DRAWS]
"""

import sys

import numpy as np
import standard_recipe
import suite
from measure import record

from handful.benchmark.statistics import mean_and_ci95
from handful.data.labelled import LabelledPhotos
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.methods.details import Details
from handful.model.assembly import frozen_model
from handful.model.backbones import empty_support
from handful.pile.choosing import worth_labelling
from handful.pile.suggesting import DEFAULT_COUNT, view_distance
from handful.trust.selection import Standard

data, draws = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 5
METHOD = Details()
EMPTY = empty_support(DEFAULT_BACKBONE, METHOD)


class Job:
    """A pile, and the rows of it that have been labelled."""

    def __init__(self, truth):
        self.paths, self.truth = list(truth), np.array(list(truth.values()))
        self.features = suite.features(EMPTY.embedder, self.paths)
        self.labelled, self.model = [], None
        self.view_distance = view_distance(self.paths, EMPTY.embedder)

    def label(self, rows):
        self.labelled += rows
        if len(set(self.truth[self.labelled])) > 1:
            paths = [self.paths[row] for row in self.labelled]
            examples = LabelledPhotos.from_lists(paths, self.truth[self.labelled].tolist()).examples
            support = self.model.support if self.model else EMPTY  # as `fit` does, but sooner
            self.model = frozen_model(support.revised([], examples, METHOD), METHOD)

    def follow_suggestions(self, total):
        """False if they ran out."""
        while len(self.labelled) < total:
            count = min(DEFAULT_COUNT, total - len(self.labelled))
            summaries = self.features[:, EMPTY.embedder.summary]
            scored = self.model and (self.model, self.model.head(self.features[None])[0])
            rows = worth_labelling(summaries, count, scored, self.labelled, self.view_distance)
            if not rows:
                return False
            self.label(rows)
        return True

    @property
    def rest(self):
        return np.setdiff1d(range(len(self.paths)), self.labelled)

    def judged(self):
        answers = self.model.answer(self.features[self.rest])
        return answers, np.array(self.model.classes)[answers.guesses] == self.truth[self.rest]

    def errors(self):
        """Those of the photos with no label, as a share of the whole pile."""
        return np.sum(~self.judged()[1]) / len(self.paths) if self.model else 1


def standard_labels_to_95(job):
    """The pile is in a random order, so its first photos are a random choice."""
    features, size = suite.standard_features(job.paths), len(job.paths)
    for count in range(DEFAULT_COUNT, size, DEFAULT_COUNT):
        guesses = standard_recipe.fit(features[:count], job.truth[:count]).predict(features[count:])
        if np.sum(guesses != job.truth[count:]) <= 0.05 * size:
            return count
    return size


def labels_to_95(job):
    while job.errors() > 0.05:
        if not job.follow_suggestions(len(job.labelled) + DEFAULT_COUNT):
            job.label(job.rest[:DEFAULT_COUNT].tolist())
    return len(job.labelled)


def measure(name, seed):
    truth, _ = suite.pile(data, name, seed)
    budget, chosen, random = 8 * len(set(truth.values())), Job(truth), Job(truth)
    chosen.follow_suggestions(budget)
    random.label(list(range(budget)))
    answers, right = chosen.judged()
    filed = Standard().met_by(answers, chosen.model.assessment)
    running = right[np.argsort(-answers.confidence)].cumsum() / np.arange(1, len(right) + 1)

    with_rare, rare = suite.pile(data, name, seed, rare=True)
    search = Job(with_rare)
    search.follow_suggestions(30)
    return {
        "photos": len(truth),
        "errors": 100 * chosen.errors(),
        "errors_at_random": 100 * random.errors(),
        "labels_to_95": labels_to_95(Job(truth)),
        "standard_labels_to_95": standard_labels_to_95(random),
        "filed": filed.sum(),
        "filed_rightly": (filed & right).sum(),
        "filed_with_hindsight": np.flatnonzero(running >= 0.95).max(initial=-1) + 1,
        "rare_found": 100 * (rare in search.truth[search.labelled]),
        "rare_found_at_random": 100 * (rare in search.truth[:30]),
    }


def summary(rows):
    mean = {key: np.mean([row[key] for row in rows]) for key in rows[0]}
    return mean | {
        "errors_saved_and_ci95": mean_and_ci95(
            [(row["errors_at_random"] - row["errors"]) / 100 for row in rows]
        ),
        "percent_fewer_errors": 100 * (1 - mean["errors"] / max(mean["errors_at_random"], 1e-9)),
        "share_of_standard_labels": mean["labels_to_95"] / mean["standard_labels_to_95"],
        "percent_of_filed_right": 100 * mean["filed_rightly"] / max(mean["filed"], 1e-9),
        "percent_of_hindsight": 100 * mean["filed"] / max(mean["filed_with_hindsight"], 1e-9),
    }


every = []
for name in suite.SETS:
    every += [measure(name, seed) for seed in range(draws)]
    record("piles", **{name: summary(every[-draws:])})
record("piles", draws=draws, mean=summary(every))
