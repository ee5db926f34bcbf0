"""Self-play with TD(lambda) on afterstates."""
