"""Everything that needs torch, other than research: networks, their tuning and conversion."""

from handful.extras import require_torch

require_torch("tuning, or another method or backbone,")
