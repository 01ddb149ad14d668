"""Functional coverage: conditions on the core's own signals, counted as it is simulated."""
