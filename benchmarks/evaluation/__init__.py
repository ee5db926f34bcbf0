"""Standard scores for agents."""
