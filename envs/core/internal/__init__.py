"""What the package itself uses of a game, a state and a batch, through their `internal` member. Not for users."""
