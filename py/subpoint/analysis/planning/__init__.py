"""Contact planning: schedules, and what they say about outages, sites and data."""
