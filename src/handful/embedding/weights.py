"""Published weights, pinned by revision and checksum, and downloaded once."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from handful.errors import HandfulError

log = logging.getLogger(__name__)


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
            log.info("Downloading %s (%d MB). This happens once.", self.repository, self.megabytes)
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


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


DINOV2 = Weights(
    "timm/vit_small_patch14_dinov2.lvd142m",
    revision="4610ca143709d58a633b6397a74412c2c3842454",
    sha256="04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    megabytes=88,
)
DEFAULT_BACKBONE = DINOV2.repository.removeprefix("timm/")
UNRELATED = {DEFAULT_BACKBONE: 0.27}
"""Most photos of one kind of task lie further than this, in 1 less the cosine, from another's."""
