"""Pure, deterministic functions from a scene and parameters to findings."""
