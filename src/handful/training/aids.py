"""What a recipe can add to any loss: mixup, rotation and distillation."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from handful.data.labelled import LabelledPhotos
from handful.errors import HandfulError, some
from handful.nn.encoders.encoder import Encoder
from handful.nn.encoders.loading import load_encoder

LIKENESS_SCALE = 8


def mixed(pixels: Tensor, alpha: float) -> tuple[Tensor, float]:
    """Each photo blended with the one before it, and its own share (Zhang et al., 2018)."""
    share = torch.distributions.Beta(alpha, alpha).sample().item()
    return pixels.roll(1, 0).lerp(pixels, share), share


class Rotation(nn.Module):
    """The loss of telling which way up a photo is (Gidaris et al., 2019)."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.classifier = nn.Linear(dimensions, 4)

    def forward(self, encoder: Encoder, pixels: Tensor) -> Tensor:
        turned = torch.cat([pixels[turns::4].rot90(turns, (1, 2)) for turns in range(4)])
        labels = (torch.arange(len(pixels), device=pixels.device) % 4).sort().values
        return F.cross_entropy(self.classifier(encoder(turned)), labels)


class Teacher:
    """A finished run, whose sense of which photos are alike the encoder is to share."""

    def __init__(self, run: Path, photos: LabelledPhotos) -> None:
        if not run.is_dir():
            raise HandfulError(f"the teacher {run} is not a run from `handful pretrain`")
        self.encoder = load_encoder(run)
        self.encoder.tolerates_rounding = True
        digests = {example.digest for example in photos.examples}
        learnt = self.encoder.trained_on.items()
        if others := [name for name, few in learnt if digests.isdisjoint(few)]:
            raise HandfulError(
                f"the teacher has learnt from other photos than the base's, of {some(others)}"
            )

    def loss(self, features: Tensor, pixels: Tensor) -> Tensor:
        """It compares photos with each other, so the two networks' features need not match."""
        with torch.no_grad():
            planes = F.interpolate(pixels.permute(0, 3, 1, 2), self.encoder.size, mode="bilinear")
            taught = _likeness(self.encoder(planes.permute(0, 2, 3, 1)))
        return F.kl_div(_likeness(features), taught, reduction="batchmean", log_target=True)


def _likeness(features: Tensor) -> Tensor:
    """[B, B]: for each photo, log-probabilities over the others."""
    centred = F.normalize(F.normalize(features) - F.normalize(features).mean(dim=0))
    return (LIKENESS_SCALE * centred @ centred.T).fill_diagonal_(-100).log_softmax(dim=1)
