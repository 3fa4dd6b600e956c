"""A backbone's ONNX graph, converted the first time that it is used."""

import logging
from pathlib import Path

from handful.data.images import digest
from handful.embedding.embedder import Embedder
from handful.storage import cache_path, write_atomically

log = logging.getLogger(__name__)

DEFAULT_BACKBONE = "vit_small_patch14_dinov2.lvd142m"
CONVERSION = 1  # raise it whenever the same backbone would convert to a different graph


def embedder_for(backbone: str | Path) -> Embedder:
    weights = [digest(path) for path in sorted(Path(backbone).glob("*.safetensors"))]
    path = cache_path("graphs", CONVERSION, weights or str(backbone))
    if not path.exists():
        log.info("Preparing %s. This happens once.", backbone)
        from handful.nn.conversion import to_onnx
        from handful.nn.encoders.loading import load_encoder  # only now is torch needed

        write_atomically(path, to_onnx(load_encoder(backbone)))
    return Embedder(path.read_bytes())
