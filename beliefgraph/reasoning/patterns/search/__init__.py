"""Substructure discovery by minimum description length. It knows no Neo4j."""
