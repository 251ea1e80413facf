"""The people, places and things that evidence names."""
