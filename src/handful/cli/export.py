from pathlib import Path

from handful.cli.options import OutputFile
from handful.model.archive import load


def export(model: Path, /, *, output: OutputFile) -> None:
    """Write one ONNX file that takes uint8 RGB pixels and gives the model's probabilities.

    Args:
        model: A file from `handful fit`.
        output: The ONNX file to write.
    """
    load(model).export(output)
    print(f"Wrote {output}. It gave the model's answers on test pictures.")
