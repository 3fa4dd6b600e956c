"""What to do next about a model, for the terminal and for the report alike."""

from typing import NamedTuple

from handful.trust.assessment import Assessment

WEAK = 0.8  # a class's recall
PLENTY = 30  # scenes, past which more of the same kind add little


class Advice(NamedTuple):
    title: str
    items: list[str]
    """The most pressing first."""


def next_steps(assessment: Assessment) -> list[Advice]:
    figures, scenes = assessment.per_class, assessment.scenes
    recalls = {name: each.recall for name, each in figures.items() if each.recall is not None}
    weak = sorted((name for name in recalls if recalls[name] < WEAK), key=recalls.__getitem__)
    steps = [
        Advice(
            "Photos to check, as they may be mislabelled",
            [
                f"{each.name} is in {each.label} but looks like {each.guess} "
                f"({each.confidence:.0%})"
                for each in assessment.suspects
            ],
        ),
        Advice(
            "Weak classes, where more photos would help most",
            [f"{name}: {recalls[name]:.0%} recognised" for name in weak if scenes[name] < PLENTY],
        ),
        Advice(
            "Weak despite many photos, so try --thorough, closer photos or fewer classes",
            [f"{name}: {recalls[name]:.0%} recognised" for name in weak if scenes[name] >= PLENTY],
        ),
        Advice(
            "Classes confused with each other, and how often",
            [f"{first} and {second}: {count}" for first, second, count in assessment.confused],
        ),
    ]
    return [each for each in steps if each.items] if assessment.measured else []
