"""Comparing methods over episodes. Query labels exist here and nowhere else."""

from handful.extras import require_torch

require_torch("benchmarking")
