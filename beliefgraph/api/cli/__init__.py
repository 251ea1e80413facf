"""The command line. Its modules import their operations on use, so that help is quick."""
