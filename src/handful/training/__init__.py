"""Pre-training on base classes."""
