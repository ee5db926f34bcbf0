"""Q(lambda) on afterstates, by self-play: for any game, from its rules and its observation alone."""
