"""The methods that take gradients."""
