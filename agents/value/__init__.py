"""The value network, and the agent that plays the action whose afterstate it values most."""
