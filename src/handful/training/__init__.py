"""Pre-training on base classes."""

from handful.extras import require_torch

require_torch("pre-training")
