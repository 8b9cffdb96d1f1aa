"""A conversation with a model, under the rules of the memory model."""
