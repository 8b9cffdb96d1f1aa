"""The tools that set what planning needs to know."""

from subpoint.tools.builtin.planning import commitment, locks, terms, windows
from subpoint.tools.builtin.planning.terms import gateway_terms, satellite_profile

__all__ = ["commitment", "gateway_terms", "locks", "satellite_profile", "terms", "windows"]
