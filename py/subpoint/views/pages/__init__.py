"""The tabs beside the console."""
