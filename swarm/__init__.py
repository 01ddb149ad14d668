"""Particle swarms, genetic algorithms and system identification."""
