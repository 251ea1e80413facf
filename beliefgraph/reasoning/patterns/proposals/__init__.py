"""Hypotheses and links that a network lacks, held for an analyst to rule on."""
