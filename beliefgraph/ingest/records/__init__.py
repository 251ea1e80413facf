"""Validated records, into the graph and out of it again."""
