"""The files of other tools that hold a network: Bayesian networks, and plain diagrams."""
