"""`talk` for v0: a speaker and a guesser learn a template for each word from its sketches."""
