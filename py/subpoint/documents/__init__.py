"""Results as cards, charts and reports, for the page and for export."""
