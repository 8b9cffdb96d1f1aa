"""Renders the state as the page's HTML, and turns the page's events into tool calls."""
