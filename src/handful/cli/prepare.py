from pathlib import Path

from handful.cli.options import Output
from handful.data import distributions


def prepare(name: distributions.Name, source: Path, /, *, output: Output) -> None:
    """Turn a paper's data set, as it is distributed, into train/, val/ and test/ folders.

    Args:
        name: Which data set it is.
        source: A folder or tar archive: CUB_200_2011, or images/ with the three CSV files.
        output: The folder to create.
    """
    prepared = distributions.prepare(name, source, output)
    print(f"Wrote {prepared.images:,} images in {sum(prepared.classes)} classes to {output}")
