"""The imaging problem: which satellite takes which target, and when."""
