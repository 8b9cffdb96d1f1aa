"""Radio links between a satellite and the ground."""
