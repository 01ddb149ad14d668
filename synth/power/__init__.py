"""Activity and energy of a core at work."""
