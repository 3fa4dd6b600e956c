"""What a recipe's backbone stands for: a new network, or an earlier run to go on from."""

import logging
from pathlib import Path

from handful.errors import HandfulError
from handful.nn.encoders.convnets import NETWORKS
from handful.nn.encoders.encoder import Encoder
from handful.nn.encoders.loading import new_encoder, read_encoder
from handful.training.recipes import Recipe

log = logging.getLogger(__name__)


def starting_point(recipe: Recipe) -> tuple[Recipe, Encoder | None]:
    """The recipe as its network can follow it, and any weights to go on from."""
    start = None
    if Path(recipe.backbone).is_dir() and not _names_a_network(recipe.backbone):
        start = read_encoder(Path(recipe.backbone))
        log.info("Going on from %s, at its %d pixels", recipe.backbone, start.size)
        recipe = recipe.replace(backbone=start.name, size=start.size)
    return recipe if _takes_small_pictures(recipe) else recipe.replace(small_share=0), start


def _names_a_network(backbone: str) -> bool:
    """Runs are often called after their network, and must not then stand in for it."""
    if backbone in NETWORKS:
        return True
    import timm  # which takes seconds

    return backbone in timm.list_models()


def _takes_small_pictures(recipe: Recipe) -> bool:
    if recipe.backbone not in NETWORKS.own_code:
        return recipe.backbone in NETWORKS  # many timm models take one size
    encoder = new_encoder(recipe.backbone, recipe.size)
    try:
        return encoder.dimensions(recipe.size_at(0)) == encoder.dimensions()
    except HandfulError:
        return False
