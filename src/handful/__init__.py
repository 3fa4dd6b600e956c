"""Learn new image classes from a handful of photos."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from handful.errors import HandfulError

if TYPE_CHECKING:
    from handful.classifier import FewShotClassifier
    from handful.model.archive import load, save
    from handful.model.evaluation import evaluate
    from handful.model.export import export
    from handful.model.fitting import fit
    from handful.model.updating import update

__all__ = [
    "FewShotClassifier",
    "HandfulError",
    "evaluate",
    "export",
    "fit",
    "load",
    "save",
    "update",
]

# Each is imported on first use, so that a program that only predicts starts at once.
_MODULES = {
    "FewShotClassifier": "classifier",
    "evaluate": "model.evaluation",
    "export": "model.export",
    "fit": "model.fitting",
    "update": "model.updating",
    "load": "model.archive",
    "save": "model.archive",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'handful' has no attribute '{name}'")
    return resolve_name(f"handful.{_MODULES[name]}:{name}")
