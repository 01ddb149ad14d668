"""Paper reproductions, tuning and sweeps."""
