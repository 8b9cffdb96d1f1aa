"""What is durable: versioned records over a small key-value store."""
