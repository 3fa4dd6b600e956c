"""Experiments that are declared in files: the papers' own, and a user's."""

from handful.extras import require_torch

require_torch("reproducing the papers")
