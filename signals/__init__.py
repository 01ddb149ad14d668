"""Stimuli, channels, scenarios, users' signal files and metrics."""
