"""Reports in, explained beliefs out."""
