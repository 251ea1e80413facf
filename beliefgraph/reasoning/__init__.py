"""The methods that read from and write to the graph."""
