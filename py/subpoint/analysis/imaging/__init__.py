"""Imaging and power: the plan of images, their way to the ground, and the power budget."""
