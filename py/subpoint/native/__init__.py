"""Subpoint on CPython: the same engines and registry, for scripts and the command line."""
