"""`talk` for v1: the speaker invents its messages, and plays with a population of guessers over a noisy channel."""
