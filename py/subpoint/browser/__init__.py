"""The entrance in the page: the only code that knows of JavaScript."""
