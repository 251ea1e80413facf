"""Which hypotheses a claim is about, and which side it takes."""
