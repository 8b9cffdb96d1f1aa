"""One analysis over many designs."""
