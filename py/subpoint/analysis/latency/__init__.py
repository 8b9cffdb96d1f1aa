"""Delay between places, through a network of satellites."""
