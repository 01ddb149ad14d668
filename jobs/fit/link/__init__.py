"""Fitting a receiver: its constellation, samples a symbol, carrier, taps, feedback and steps."""
