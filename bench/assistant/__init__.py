"""Operator tasks for a real model, graded on the scene and the results."""
