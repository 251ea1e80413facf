"""OWLAPI and HermiT, called from a process of their own."""
