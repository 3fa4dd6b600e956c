"""What the commands say about a model, in plain words."""

from handful.errors import some
from handful.model.assessment import Assessment
from handful.model.evaluation import Evaluation
from handful.runtime.model import Model

LISTED = 5
MAX_MATRIX_CLASSES = 20


def verdict(assessment: Assessment) -> str:
    """The expected accuracy of a model, from cross-validation on its own photos."""
    if not (accuracy := assessment.balanced_accuracy):
        return "Accuracy cannot be measured with one distinct photo per class."
    return f"Expected accuracy: {accuracy}."


def caveats(assessment: Assessment) -> list[str]:
    if not assessment.outcomes:
        return [
            "Confidence is not calibrated either, and no photo will be called unknown. "
            "Add a second photo to each class."
        ]
    if unmeasured := assessment.unmeasured:
        return [f"That leaves out the classes with one distinct photo: {some(unmeasured)}."]
    return []


def describe_model(model: Model) -> str:
    assessment = Assessment.of(model)
    lines = [f"{len(model.classes)} classes, {len(model.photos)} photos."]
    lines += [verdict(assessment), *caveats(assessment)]
    lines += _section(
        "Related base classes:",
        [f"{name}: {', '.join(bases)}" for name, bases in model.related.items()],
        limit=len(model.related),
    )
    lines += _confused(assessment)
    lines += _section(
        "Worth a look, as they may be mislabelled:",
        [
            f"{each.name} is in {each.label} but looks like {each.guess} ({each.confidence:.0%})"
            for each in assessment.suspects
        ],
    )
    return "\n".join(lines)


def describe_changes(before: Model, after: Model) -> str:
    old, new = ({photo.digest: photo.label for photo in model.photos} for model in (before, after))
    moved = sum(old[key] != new[key] for key in old.keys() & new.keys())
    added, removed = len(new.keys() - old.keys()), len(old.keys() - new.keys())
    lines = [f"Photos: {added} added, {moved} relabelled, {removed} removed."]
    if created := sorted(set(after.classes) - set(before.classes)):
        lines.append(f"New classes: {some(created)}.")
    if gone := sorted(set(before.classes) - set(after.classes)):
        lines.append(f"Classes removed: {some(gone)}.")
    return "\n".join(lines)


def evaluation_verdict(result: Evaluation) -> str:
    return f"Accuracy: {result.assessment.accuracy} on {len(result.assessment.outcomes)} photos."


def evaluation_notes(result: Evaluation) -> list[str]:
    notes = [
        f"Mean over classes: {result.assessment.balanced_accuracy}.",
        f"Called unknown, but scored by their best guess: {result.called_unknown}.",
    ]
    if result.fitted_on:
        notes.append(f"Left out, as the model was fitted on them: {len(result.fitted_on)}.")
    if result.other_classes:
        notes.append(
            f"Left out, as the model lacks their classes ({some(result.other_classes)}): "
            f"{result.other_photos}, of which {result.others_called_unknown} were called unknown."
        )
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
    return "\n".join(lines + _confused(assessment))


def _confused(assessment: Assessment) -> list[str]:
    pairs = [f"{first} and {second}: {count}" for first, second, count in assessment.confused]
    return _section("Classes confused with each other, and how often:", pairs)


def _section(title: str, items: list[str], limit: int = LISTED) -> list[str]:
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return ["", title, *(f"  {item}" for item in items[:limit] + more)] if items else []
