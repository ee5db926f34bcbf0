"""The spinning top: a hidden number of ticks, and the wobble that hints at it."""

from paleogym.authoring import kernel
from paleogym.cro_magnon.rules.components import LENGTHEN, SHORTEN, WOBBLE_GRAIN, WOBBLES_WITHIN
from paleogym.cro_magnon.rules.layout import Tables, Turn


@kernel(inline=True)
def budget_range(turn: Turn, tables: Tables) -> tuple[int, int]:
    """The least and the most: the mean, give or take a quarter. A failed spin has a quarter of the mean."""
    mean = tables.top >> 2 if turn.failed else tables.top
    return mean - (mean >> 2), mean + (mean >> 2)


@kernel(inline=True)
def stops_at(turn: Turn, tables: Tables, budget: int) -> int:
    return budget + tables.top // 6 * (turn.powas[LENGTHEN] - turn.powas[SHORTEN])


@kernel(inline=True)
def wobble(turn: Turn, tables: Tables, budget: int) -> int:
    """An index of WOBBLES."""
    left = stops_at(turn, tables, budget) - turn.gone // WOBBLE_GRAIN * WOBBLE_GRAIN
    return int(left <= WOBBLES_WITHIN) + int(left <= WOBBLE_GRAIN)
