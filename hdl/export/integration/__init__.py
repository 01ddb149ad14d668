"""The files that carry a core into someone's project."""
