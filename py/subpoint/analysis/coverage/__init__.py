"""How much of the ground is seen, and how often."""
