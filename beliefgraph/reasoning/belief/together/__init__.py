"""Networks put together, and taken from or given to other tools."""
