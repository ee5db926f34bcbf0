"""Keeping the dice to come from an entrant that runs code of its own.

Such an entrant can remember a game, and can work out the deals of any seed that it knows.
"""

from collections.abc import Sequence
from typing import NamedTuple

from paleogym.benchmarks.tournament.entrants import runs_own_code
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.util.notices import say_once

PUBLIC_SEED = 0
_OWN_DEALS = -3  # a branch of the seed


class Dealing(NamedTuple):
    seed: int
    seeds: list[int]  # of each entrant's deals
    shared_dice: bool  # among the games of a deal
    standard: bool


def dealing_for(agents: Sequence[BatchAgent], given: int | None, secret: int, usual: bool) -> Dealing:
    """`given` is the user's seed, if any. `usual` is whether the table, options and games are the benchmark's own."""
    with_code = [place for place, agent in enumerate(agents) if runs_own_code(agent)]
    seed = PUBLIC_SEED if given is None else given
    if not (with_code and usual):
        return Dealing(seed, [seed] * len(agents), not with_code, usual and seed == PUBLIC_SEED)
    if given is None:
        seed = secret
    else:
        say_once("an agent with code of its own can know the deals of a given seed. For a standard score, give none")
    seeds = [seed] * len(agents)
    for place in with_code[1:]:  # or the first could tell them what it saw
        seeds[place] = branches(branches(seed, _OWN_DEALS), place).item()
    return Dealing(seed, seeds, False, given is None)
