from pathlib import Path

from handful.cli.options import OutputFile
from handful.embedding.weights import DEFAULT_BACKBONE


def demo(*, output: OutputFile = Path("demo.png"), backbone: str = DEFAULT_BACKBONE) -> None:
    """Learn handwritten digits from five examples each, and draw the answers for new ones.

    Args:
        output: The picture to write.
        backbone: A timm model's name, or a run from `handful pretrain`.
    """
    from handful.report.demo import run_demo

    print(run_demo(output, backbone), f"See {output}", sep="\n")
