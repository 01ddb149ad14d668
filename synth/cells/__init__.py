"""Standard cells: the Liberty reader, and the built-in table."""
