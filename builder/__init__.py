"""Builds and checks the site. It uses the standard library only, so a fresh clone can run it."""
