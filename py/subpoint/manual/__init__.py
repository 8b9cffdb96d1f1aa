"""The manual, which ships with the page: its pages, and a search over their passages."""
