"""Reads a request in plain words as tool calls, by the tools' declarations and with no model."""
