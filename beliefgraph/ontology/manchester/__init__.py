"""Axioms in Manchester syntax, written with labels."""
