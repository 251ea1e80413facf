"""Times every operation through Python, the command line and HTTP, at three sizes."""
