"""Says why a Cypher query finds nothing, and offers the nearest queries that succeed."""
