"""Belief networks: fusion, propagation and explanation."""
