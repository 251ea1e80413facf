"""Whose voice each piece of evidence is."""
