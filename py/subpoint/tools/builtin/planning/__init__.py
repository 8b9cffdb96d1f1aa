"""The tools that set what planning needs to know, and that hand its result on."""

from subpoint.tools.builtin.planning import (
    commitment,
    hand_over,
    history,
    locks,
    pointing,
    profiles,
    provider_names,
    resuming,
    rotators,
    statement,
    terms,
    windows,
)

__all__ = [
    "commitment",
    "hand_over",
    "history",
    "locks",
    "pointing",
    "profiles",
    "provider_names",
    "resuming",
    "rotators",
    "statement",
    "terms",
    "windows",
]
