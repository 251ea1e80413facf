"""Finding stored evidence: by its words, by its meaning, or by what it bears on."""
