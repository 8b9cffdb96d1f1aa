"""Notes: the one memory that outlasts a visit, as Markdown that the operator owns."""
