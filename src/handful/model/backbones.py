"""A backbone's graph, prepared the first time that it is used."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from handful import cache
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.weights import DEFAULT_BACKBONE, DINOV2, checksum
from handful.errors import HandfulError
from handful.extras import require_torch
from handful.model.support_set import SupportSet

log = logging.getLogger(__name__)

Backbones: TypeAlias = str | Path | Sequence[str | Path]

CONVERSION = 3  # raise it whenever the same backbone would convert to a different graph


def listed(backbones: Backbones) -> Sequence[str | Path]:
    return [backbones] if isinstance(backbones, str | Path) else backbones


def embedder_for(backbones: Backbones) -> OnnxEmbedder:
    """One network, or several side by side."""
    first, *others = (OnnxEmbedder(_graph(each)) for each in listed(backbones))
    if not others:
        return first
    from handful.embedding.graphs import joined  # onnx is slow to import

    return joined([first, *others])


def empty_support(backbones: Backbones) -> SupportSet:
    name = " + ".join(map(_name, listed(backbones)))
    return SupportSet.empty(name, embedder_for(backbones))


def _name(backbone: str | Path) -> str:
    return DEFAULT_BACKBONE if Path(backbone, DINOV2.file).is_file() else Path(backbone).name


def _graph(backbone: str | Path) -> bytes:
    files = sorted(Path(backbone).glob("*.safetensors"))
    contents = [checksum(path) for path in files]
    if backbone == DEFAULT_BACKBONE and not files:
        contents = [DINOV2.sha256]

    def prepare() -> bytes:
        if contents == [DINOV2.sha256]:
            return _default_graph(files[0] if files else DINOV2.fetch())
        if [path.name for path in files] == [DINOV2.file]:
            raise HandfulError(f"{files[0]} is damaged, or not the weights of {DINOV2.repository}")
        require_torch(f"the backbone '{backbone}'")
        from handful.nn.conversion import converted
        from handful.nn.encoders.loading import load_encoder

        log.info("Preparing %s. This happens once.", backbone)
        return converted(load_encoder(backbone)).graph

    return cache.remembered(cache.entry("graphs", CONVERSION, contents or str(backbone)), prepare)


def _default_graph(weights: Path) -> bytes:
    from safetensors.numpy import load_file

    from handful.embedding.graphs import shipping_graph
    from handful.embedding.templates import filled

    log.info("Preparing the network. This happens once.")
    return shipping_graph(filled(DEFAULT_BACKBONE, load_file(weights)), int8=True)
