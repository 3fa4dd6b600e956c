"""Published weights, pinned by revision and checksum, and downloaded once."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open

from handful.errors import HandfulError
from handful.heads import Floats

log = logging.getLogger(__name__)

LONGEST_WAIT = 24 * 60 * 60


@dataclass(frozen=True)
class Weights:
    repository: str
    revision: str
    sha256: str
    megabytes: int
    file: str = "model.safetensors"

    def fetch(self) -> Path:
        """The file in the hub client's cache. The hub is contacted only if it is not there."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        path = try_to_load_from_cache(self.repository, self.file, revision=self.revision)
        if not isinstance(path, str):
            log.info(
                "Downloading %s (%s MB). This happens once.", self.repository, f"{self.megabytes:,}"
            )
            cap_hub_timeouts()
            try:
                path = hf_hub_download(self.repository, self.file, revision=self.revision)
            except Exception as error:  # the hub client and its HTTP library each have their own
                raise HandfulError(
                    f"cannot download {self.repository} ({type(error).__name__}); connect to the "
                    "internet once, or bring its weights from another machine (docs/install.md)"
                ) from error
        if not self.is_in(Path(path)):
            raise HandfulError(f"{Path(path).resolve()} is damaged; delete it to download it again")
        return Path(path)

    def is_in(self, path: Path) -> bool:
        return path.is_file() and checksum(path) == self.sha256


def cap_hub_timeouts() -> None:
    """Behind a mirror they are often set to years, and httpcore2 cannot wait over 24 days."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT)


def read_tensors(path: Path, prefix: str = "", without: str = "") -> dict[str, Floats]:
    """Those whose names have the prefix, which is dropped."""
    with safe_open(path, "numpy") as file:
        names = [name for name in set(file.keys()) - {without} if name.startswith(prefix)]
        return {name.removeprefix(prefix): file.get_tensor(name) for name in names}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


DINOV2 = Weights(
    "timm/vit_small_patch14_dinov2.lvd142m",
    revision="4610ca143709d58a633b6397a74412c2c3842454",
    sha256="04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    megabytes=88,
)
SIGLIP = Weights(
    "timm/ViT-B-16-SigLIP2",
    revision="eee10eff6dd8cabae2d7f379d4e8cfcd352030aa",
    sha256="d0a51069d2fa6c95b371b3bffd2a2c765c1815004798ee99f075290dbca73041",
    megabytes=1501,
    file="open_clip_model.safetensors",
)
SIGLIP_TOKENIZER = Weights(
    "google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    sha256="61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    megabytes=4,
    file="tokenizer.model",
)
SIGLIP_IMAGE_TOWER = "visual.trunk."
"""What the names of its tensors begin with."""
DEFAULT_BACKBONE, THOROUGH_BACKBONE = DINOV2.repository.removeprefix("timm/"), "siglip2"
UNRELATED = {DEFAULT_BACKBONE: 0.27, f"{DEFAULT_BACKBONE} + {THOROUGH_BACKBONE}": 0.24}
"""Most photos of one kind of task lie further than this, in 1 less the cosine, from another's."""
