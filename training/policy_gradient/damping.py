"""Keeps self-play from circling in a game that needs a mixed policy.

There each policy is beaten by another, so the gradient leads around the equilibrium, and every step along it lands a
little further out. The magnet draws the policy back in only if steps are small and have no momentum. So the
learning rate follows how far a shard's steps move the policy, and the agent is an average over whole circles.
"""

from collections.abc import Sequence

MOMENTUM = 0.0
AVERAGED_SHARE = 0.3  # of the updates so far
FIRST_FACTOR, LEAST_FACTOR = 0.25, 0.02  # of the learning rate
WANTED_KL = 0.003  # at the full learning rate; it goes with the rate's square


def next_factor(factor: float, divergences: Sequence[float], schedule: float) -> float:
    """From the KL divergence from the policy that played, before each step, and the schedule's share of the rate."""
    moved = sum(divergences) / len(divergences) - divergences[0]  # the first is only dropout and the like
    change = (WANTED_KL * schedule**2 / max(moved, 1e-12)) ** 0.25
    return min(max(factor * min(max(change, 0.7), 1.4), LEAST_FACTOR), 1.0)
