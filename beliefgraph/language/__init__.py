"""The text models and the rules of English that reading rests on."""
