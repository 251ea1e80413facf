"""Finds what recurs in a graph, and what a network has missed."""
