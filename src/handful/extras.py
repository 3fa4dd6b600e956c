"""What the base install leaves out."""

from importlib.util import find_spec

from handful.errors import HandfulError

TORCH_EXTRA = ("torch", "timm", "lightning_fabric", "matplotlib", "onnxscript", "tabulate")


class MissingExtraError(HandfulError, ImportError):
    """A part of Handful that the base install leaves out."""


def require_torch(purpose: str) -> None:
    """Look for the torch extra without importing it, which takes seconds."""
    if not all(map(find_spec, TORCH_EXTRA)):
        raise MissingExtraError(
            f'{purpose} needs the torch extra: run `pip install ".[torch]"` in Handful\'s folder'
        )
