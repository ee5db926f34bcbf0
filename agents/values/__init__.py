"""Players that value the afterstate of every legal action, from the observation alone."""
