"""The methods that the papers compare with, each in one file with the loss that it trains by."""

from handful.extras import require_torch

require_torch("this method")
