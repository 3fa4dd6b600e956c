"""What the commands say about a model, in plain words."""

from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from handful.data.unchecked import SET_APART
from handful.errors import some
from handful.model.evaluation import Evaluation
from handful.model.model import Model
from handful.pile.sorting import Sorting
from handful.report.advice import next_steps
from handful.trust.assessment import Assessment

LISTED = 5
MAX_MATRIX_CLASSES = 20


def contents(model: Model) -> str:
    photos, scenes = len(model.photos), len(set(model.support.scenes))
    grouped = f", {scenes} scenes" if scenes < photos else ""
    return f"{len(model.classes)} classes, {photos} photos{grouped}."


def verdict(assessment: Assessment) -> str:
    """The expected accuracy of a model, from cross-validation on its own photos."""
    if not assessment.measured:
        return "Accuracy cannot be measured: that takes two classes with two distinct scenes each."
    return f"Expected accuracy: {assessment.balanced_accuracy}."


def caveats(model: Model, assessment: Assessment) -> list[str]:
    notes = []
    if repeats := [
        f"{model.photos[row].name} with {model.photos[first].name}"
        for row, first in enumerate(model.support.scenes)
        if first != row
    ]:
        notes.append(f"Photos of one scene or group count once, such as {some(repeats[:2])}.")
    notes += _misspellings(model)
    if not assessment.outcomes:
        return [
            *notes,
            'There is one scene a class, so confidence and "none of these" are rough guesses. '
            "Add another subject, place or angle to each class.",
        ]
    if assessment.unmeasured:
        notes.append(f"Unmeasured, with one scene: {some(assessment.unmeasured)}.")
    if unlearnt := assessment.unlearnt:
        figures = assessment.per_class
        recalls = some(f"{name} ({figures[name].recall:.0%} recognised)" for name in unlearnt)
        notes.append(f"Not learnt yet, so add photos or merge them: {recalls}.")
    if assessment.unknown:
        names = some((each.name for each in assessment.unknown), 3)
        notes.append(f"Least like the other photos, so check that they belong: {names}.")
    return notes


def _misspellings(model: Model) -> list[str]:
    """A class of a photo or two whose name is a letter or so from that of a far larger one."""
    sizes = Counter(photo.label for photo in model.photos)
    notes = []
    for name in [name for name, size in sizes.items() if size <= 2][:LISTED]:
        larger = [each for each, size in sizes.items() if size >= 3 * sizes[name]]
        for match in get_close_matches(name, larger, n=1, cutoff=0.75):
            if not any(map(str.isdigit, name + match)):  # numbered classes are all alike
                notes.append(f"Is '{name}' ({sizes[name]} labelled) a slip for '{match}'?")
    return notes


def describe_model(model: Model) -> str:
    assessment = model.assessment
    lines = [contents(model)]
    lines += [verdict(assessment), *caveats(model, assessment)]
    lines += _section(
        "Related base classes:",
        [f"{name}: {', '.join(bases)}" for name, bases in model.related.items()],
        limit=len(model.related),
    )
    return "\n".join(lines + _next_steps(assessment) + _trade_off(assessment))


def describe_changes(before: Model, after: Model) -> str:
    old, new = ({photo.digest: photo for photo in model.photos} for model in (before, after))
    changes = {
        "Added": [photo.name for key, photo in new.items() if key not in old],
        "Relabelled": [
            f"{photo.name} as {photo.label}"
            for key, photo in new.items()
            if photo.label != old.get(key, photo).label
        ],
        "Removed": [photo.name for key, photo in old.items() if key not in new],
    }
    lines = [f"{verb} {len(names)}: {some(names)}" for verb, names in changes.items() if names]
    if created := sorted(set(after.classes) - set(before.classes)):
        lines.append(f"New classes: {some(created)}.")
    if gone := sorted(set(before.classes) - set(after.classes)):
        lines.append(f"Classes removed: {some(gone)}.")
    return "\n".join(lines) or "Nothing changed."


def evaluation_verdict(result: Evaluation) -> str:
    photos, scenes = len(result.assessment.outcomes), round(sum(result.assessment.scenes.values()))
    grouped = f" of {scenes} scenes" if scenes < photos else ""
    return f"Accuracy: {result.assessment.accuracy} on {photos} photo{'s' * (photos > 1)}{grouped}."


def evaluation_notes(result: Evaluation) -> list[str]:
    notes = [f"Mean over classes: {result.assessment.balanced_accuracy}."]
    if unknown := result.assessment.unknown:
        notes.append(
            f"That is of the best guesses. With the {len(unknown)} called unknown, which get no "
            f"label, `predict` labels {result.assessment.labelled_rightly:.0%} rightly."
        )
    if result.fitted_on:
        pairs = (
            name if name == twin else f"{name} (like {twin})" for name, twin in result.twins.items()
        )
        notes.append(
            f"Left out {len(result.fitted_on)} that the model was fitted on: {some(pairs)}."
        )
    if result.other_classes:
        notes.append(
            f"Left out, as the model lacks their classes ({some(result.other_classes)}): "
            f"{result.other_photos}, of which {result.others_called_unknown} were called unknown."
        )
        notes += [
            f"{name} was taken for {some(f'{guess} ({n})' for guess, n in guesses.items())}."
            for name, guesses in list(result.others_taken_for.items())[:LISTED]
            if guesses
        ]
    return notes


def describe_evaluation(result: Evaluation) -> str:
    assessment = result.assessment
    classes, width = assessment.classes, max(len("class"), *map(len, assessment.classes))
    matrix = classes if len(classes) <= MAX_MATRIX_CLASSES else ()
    guessed = "".join(f"{number:>5}" for number in range(1, len(matrix) + 1))
    lines = [evaluation_verdict(result), *evaluation_notes(result), ""]
    lines.append(
        f"     {'class':{width}} photos recall precision" + (guessed and f"  guess{guessed}")
    )
    for number, (name, figures) in enumerate(assessment.per_class.items(), 1):
        recall, precision = (
            "-" if share is None else f"{share:.0%}"
            for share in (figures.recall, figures.precision)
        )
        counts = "".join(f"{assessment.confusion[name, guess] or '.':>5}" for guess in matrix)
        row = f"{number:>4} {name:{width}} {figures.photos:>6} {recall:>6} {precision:>9}"
        lines.append(f"{row}       {counts}".rstrip())
    return "\n".join(lines + _next_steps(assessment) + _trade_off(assessment))


def describe_sorting(result: Sorting, output: Path) -> str:
    counts, total = result.counts, len(result.photos)
    width, filed = max(map(len, counts)), sum(photo.status == "ok" for photo in result.photos)
    order = sorted(counts, key=lambda name: name in SET_APART.values())
    lines = [f"{name:{width}} {counts[name]:>7,}" for name in order]
    verb = "Filed" if result.table else "Would file"
    lines.append(f"{verb} {filed:,} of {total:,} photos by class in {output}.")
    if result.left:
        lines.append(f"The pile still holds {some(result.left, 3)}.")
    if result.table:
        lines.append(f"The answers are in {result.table}.")
    return "\n".join(filter(None, [*lines, result.caveat]))


def _trade_off(assessment: Assessment) -> list[str]:
    distinct = {each.answered: each for each in reversed(assessment.trade_off)}
    lines = [
        (f"from {each.confidence:.0%} confidence" if each.confidence else "at any confidence")
        + f", {each.answered:.0%} are answered and {each.right.value:.0%} of those are right"
        for each in reversed(distinct.values())
        if assessment.measured and assessment.mistakes
    ]
    return _section("If doubtful photos are left for you to check:", lines if lines[1:] else [])


def _next_steps(assessment: Assessment) -> list[str]:
    return [
        line for title, items in next_steps(assessment) for line in _section(f"{title}:", items)
    ]


def _section(title: str, items: list[str], limit: int = LISTED) -> list[str]:
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return ["", title, *(f"  {item}" for item in items[:limit] + more)] if items else []
