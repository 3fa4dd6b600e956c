"""Comparing methods over episodes. Query labels exist here and nowhere else."""
