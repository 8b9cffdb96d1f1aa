"""Subpoint: a satellite constellation console with an assistant."""

__version__ = "1.2.0"
