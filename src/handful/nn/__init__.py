"""Everything that needs torch, other than research: networks, their tuning and conversion."""
