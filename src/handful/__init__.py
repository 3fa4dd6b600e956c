"""Learn new image classes from a handful of photos."""

import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from handful.errors import HandfulError

# These libraries report to their makers unless this is set by the time that they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from handful.classifier import FewShotClassifier
    from handful.model.archive import load, save
    from handful.model.evaluation import Evaluation, evaluate
    from handful.model.exporting import export
    from handful.model.fitting import fit
    from handful.model.model import Model
    from handful.model.prediction import Prediction
    from handful.model.updating import update
    from handful.pile.sorting import Sorting, sort
    from handful.pile.suggesting import suggest
    from handful.report.heat import heat_map
    from handful.trust.assessment import Assessment

__all__ = [
    "Assessment",
    "Evaluation",
    "FewShotClassifier",
    "HandfulError",
    "Model",
    "Prediction",
    "Sorting",
    "evaluate",
    "export",
    "fit",
    "heat_map",
    "load",
    "save",
    "sort",
    "suggest",
    "update",
]

# Each is imported on first use, so that a program that only predicts starts at once.
_MODULES = {
    "Assessment": "trust.assessment",
    "Evaluation": "model.evaluation",
    "FewShotClassifier": "classifier",
    "Model": "model.model",
    "Prediction": "model.prediction",
    "Sorting": "pile.sorting",
    "evaluate": "model.evaluation",
    "export": "model.exporting",
    "fit": "model.fitting",
    "heat_map": "report.heat",
    "load": "model.archive",
    "save": "model.archive",
    "sort": "pile.sorting",
    "suggest": "pile.suggesting",
    "update": "model.updating",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return resolve_name("importlib.metadata:version")("handful")
    if name not in _MODULES:
        raise AttributeError(f"module 'handful' has no attribute '{name}'")
    return resolve_name(f"handful.{_MODULES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
