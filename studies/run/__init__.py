"""A design on a recording: scores, what the signals are like, and what would do better."""
