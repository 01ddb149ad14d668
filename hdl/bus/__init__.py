"""The buses that can stand in for a core's settings, event and flag ports."""
