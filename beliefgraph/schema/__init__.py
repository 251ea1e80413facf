"""The graph model, its migrations, the connection and the private server."""
