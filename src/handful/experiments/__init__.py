"""Experiments that are declared in files: the papers' own, and a user's."""
