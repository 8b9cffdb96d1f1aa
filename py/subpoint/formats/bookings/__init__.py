"""Antenna time is read and written here, in the formats of providers and calendars."""
