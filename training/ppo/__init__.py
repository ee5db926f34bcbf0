"""Self-play with masked PPO."""
