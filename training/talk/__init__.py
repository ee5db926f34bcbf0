"""Training a speaker and a guesser."""
