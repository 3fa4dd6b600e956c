"""Prediction from a saved model. Nothing here imports torch."""
