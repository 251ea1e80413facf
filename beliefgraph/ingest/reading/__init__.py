"""Stored reports become sentences, and sentences become bearings on hypotheses."""
