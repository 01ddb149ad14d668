"""A grid of designs, measured point by point."""
