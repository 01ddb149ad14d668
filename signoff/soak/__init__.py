"""A long run with no reset."""
