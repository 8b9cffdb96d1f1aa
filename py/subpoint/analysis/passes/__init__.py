"""Passes: those that a scene can use, and the analysis that lists them."""
