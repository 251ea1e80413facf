"""Files in the eight syntaxes, to statements and back."""
