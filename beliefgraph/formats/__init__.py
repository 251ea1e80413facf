"""Bytes become tables and documents."""
