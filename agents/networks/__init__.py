"""Trained networks as players, and their checkpoints."""
