"""Back-propagation, and the link weights that it finds: overrides, and fits to past outcomes."""
