"""Networks: their files, their versions and their place in the graph."""
