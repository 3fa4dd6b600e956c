"""A backbone's graph, prepared the first time that it is used."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from handful import cache
from handful.data.labelled import LabelledPhotos
from handful.embedding.embedder import OnnxEmbedder
from handful.embedding.store import features_of
from handful.embedding.weights import (
    DEFAULT_BACKBONE,
    DINOV2,
    SIGLIP,
    SIGLIP_IMAGE_TOWER,
    SIGLIP_TOKENIZER,
    THOROUGH_BACKBONE,
    checksum,
    read_tensors,
)
from handful.errors import HandfulError
from handful.extras import require_torch
from handful.model.support_set import SupportSet
from handful.task import Method

log = logging.getLogger(__name__)

Backbones: TypeAlias = str | Path | Sequence[str | Path]

CONVERSION = 4  # raise it whenever the same backbone would convert to a different graph


def listed(backbones: Backbones) -> Sequence[str | Path]:
    return [backbones] if isinstance(backbones, str | Path) else backbones


def embedder_for(backbones: Backbones, *, details: bool = False) -> OnnxEmbedder:
    """One network, or several side by side."""
    recipes = [_recipe(each) for each in listed(backbones)]

    def prepare() -> bytes:
        from handful.embedding.details import with_details  # onnx is slow to import
        from handful.embedding.graphs import joined

        graph = joined([build() for _, build in recipes])
        return with_details(graph) if details else graph

    keys = [key for key, _ in recipes]
    return OnnxEmbedder(cache.remembered(cache.entry("graphs", CONVERSION, keys, details), prepare))


def empty_support(backbones: Backbones, method: Method) -> SupportSet:
    name = " + ".join(map(_name, listed(backbones)))
    return SupportSet.empty(name, embedder_for(backbones, details=method.reads_details))


def support_of(
    photos: LabelledPhotos, base: LabelledPhotos | None, backbones: Backbones, method: Method
) -> SupportSet:
    support = empty_support(backbones, method).revised([], photos.examples, method)
    if not base:
        return support
    features = features_of(base.examples, support.embedder)[0].astype(np.float16)
    return replace(support, base=(features, base.labels))


def with_second_network(backbones: Backbones) -> list[str | Path]:
    """It comes last, so that the features which names are compared with end the summary."""
    return [*(each for each in listed(backbones) if each != THOROUGH_BACKBONE), THOROUGH_BACKBONE]


def _name(backbone: str | Path) -> str:
    return DEFAULT_BACKBONE if Path(backbone, DINOV2.file).is_file() else Path(backbone).name


def _recipe(backbone: str | Path) -> tuple[object, Callable[[], bytes]]:
    """What identifies a backbone's graph, and how to make it."""
    if backbone == THOROUGH_BACKBONE:
        return SIGLIP.sha256, _siglip_graph
    files = sorted(Path(backbone).glob("*.safetensors"))
    contents = [checksum(path) for path in files]
    if contents == [DINOV2.sha256] or (backbone == DEFAULT_BACKBONE and not files):
        return DINOV2.sha256, lambda: _default_graph(files[0] if files else DINOV2.fetch())
    if [path.name for path in files] == [DINOV2.file]:
        raise HandfulError(f"{files[0]} is damaged, or not the weights of {DINOV2.repository}")
    return contents or str(backbone), lambda: _converted_graph(backbone)


def _default_graph(weights: Path) -> bytes:
    from handful.embedding.graphs import shipping_graph
    from handful.embedding.templates import filled

    log.info("Preparing the network. This happens once.")
    return shipping_graph(filled(DEFAULT_BACKBONE, read_tensors(weights)), int8=True)


def _siglip_graph() -> bytes:
    from handful.embedding.graphs import shipping_graph, with_rows_scaled
    from handful.embedding.templates import filled

    network = filled(THOROUGH_BACKBONE, read_tensors(SIGLIP.fetch(), SIGLIP_IMAGE_TOWER))
    SIGLIP_TOKENIZER.fetch()  # so that nothing is left to download later
    log.info("Preparing the second network. This happens once.")
    return shipping_graph(with_rows_scaled(network), int8=True)


def _converted_graph(backbone: str | Path) -> bytes:
    require_torch(f"the backbone '{backbone}'")
    from handful.nn.conversion import converted
    from handful.nn.encoders.loading import load_encoder

    log.info("Preparing %s. This happens once.", backbone)
    return converted(load_encoder(backbone)).graph
