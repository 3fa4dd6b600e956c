"""What a researcher needs, in one place: pre-training, benchmarks, and parts of one's own."""

from typing import Any, TypeVar

from handful.benchmark.protocol import Protocol
from handful.benchmark.runner import benchmark
from handful.benchmark.statistics import Result
from handful.benchmark.tables import table
from handful.errors import HandfulError
from handful.heads import Head, Scorer, unit
from handful.methods import METHODS
from handful.nn.encoders.convnets import register_network
from handful.task import Fitted, Method, Support
from handful.training.loop import pretrain
from handful.training.objective import LOSSES, Classification, Episodic, Objective
from handful.training.recipes import Recipe

__all__ = [
    "Classification",
    "Episodic",
    "Fitted",
    "Head",
    "Method",
    "Objective",
    "Protocol",
    "Recipe",
    "Result",
    "Scorer",
    "Support",
    "benchmark",
    "pretrain",
    "register",
    "table",
    "unit",
]

Part = TypeVar("Part", bound=type[Any])


def register(part: Part) -> Part:
    """Make a class of your own usable by its `name`, wherever a built-in one is.

    Args:
        part: A `Method`; an `Objective`, which is a pre-training loss; or any other `nn.Module`,
            which is a network. A network is built with no arguments, and turns standardised
            images [B, 3, H, W] into features [B, D]. An `nn.Sequential` can be tuned by its parts.

    Raises:
        HandfulError: The name is that of a built-in one.
    """
    name = vars(part).get("name", part.__name__.lower())
    if issubclass(part, Method):
        if "name" in part.__pydantic_fields__:
            raise HandfulError(f"give {part.__name__}'s name no type, or it becomes a setting")
        part.name = name
        METHODS.add(name, part)
    elif issubclass(part, Objective):
        LOSSES.add(name, part)
    else:
        register_network(name, part)
    return part
