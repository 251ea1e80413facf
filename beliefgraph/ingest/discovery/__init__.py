"""Joins what reasoning proposes with reading: new hypotheses, leads and draft networks."""
