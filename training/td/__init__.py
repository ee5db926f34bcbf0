"""Self-play with TD(lambda) on afterstates, from the rules and the observation alone."""
