"""One small adapter for each wire format."""
