"""From state to the page's HTML, and from the page's events to tool calls."""
