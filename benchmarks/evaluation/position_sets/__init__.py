"""Positions in which every legal move has a known worth, and the error rate of an agent on them."""
