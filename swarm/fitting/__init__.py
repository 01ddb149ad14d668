"""How `identify` finds parameters, for signals that it has scaled to unit power."""
