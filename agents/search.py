"""`mcts`: information-set tree search for any game. This file decides which actions to try at the root."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import search_guides
from paleogym.agents.compiled import CompiledAgent, RandomAgent, choose
from paleogym.agents.heuristics import HeuristicAgent, heuristic_of
from paleogym.agents.network import NetworkAgent
from paleogym.agents.search_guides import Habits
from paleogym.agents.search_tree import Edge, Tree, forget, imagine, new_tree, simulate, write_edges
from paleogym.core import checks
from paleogym.core.agent import Policy
from paleogym.core.bits import count_legal
from paleogym.core.chance import Stream, below, branch, random_word
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.intrinsics import clear
from paleogym.core.jit import kernel
from paleogym.core.state import State
from paleogym.core.structs import Array

DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 1_000_000


class Knobs(NamedTuple):
    least_share: float = 2.0
    trust: float = 10.0
    trust_floor: float = 0.002
    sure: float = 2.5
    widest: float = 0.06


class Search(NamedTuple):
    guide: Any
    habits: Habits
    simulations: int
    knobs: Knobs
    tree: Tree
    root: Array  # an edge for each legal action
    rivals: Array  # indices of `root`: the actions still in the running, best first
    merits: Array  # by index of `root`
    seat_totals: Array  # by index of `root`: every seat's returns, added up


@kernel
def _sort_by_merit(rivals: Array, merits: Array) -> None:
    for count in range(1, len(rivals)):
        place, moved = count, rivals[count]
        while place > 0 and merits[rivals[place - 1]] < merits[moved]:
            rivals[place] = rivals[place - 1]
            place -= 1
        rivals[place] = moved


@kernel(inline=True)
def _shortlist(search: Search, slot: Slot, config: Config, stream: Stream) -> int:
    """Order the legal actions by the guide, at random where it ties; return how many are worth trying."""
    count, imagined = count_legal(slot.legal), search.tree.slots[0]
    imagine(imagined, slot, config, random_word(stream))
    write_edges(search.guide, imagined, config, search.tree.logits, search.root[:count])
    for index in range(count):
        other = below(stream, index + 1)
        search.rivals[index] = search.rivals[other]
        search.rivals[other] = index
        search.merits[index] = search.root[index].prior
        clear(search.seat_totals[index])
    _sort_by_merit(search.rivals[:count], search.merits)
    least = search.merits[search.rivals[0]] * search.knobs.least_share / search.simulations
    while count > 1 and search.merits[search.rivals[count - 1]] < least:
        count -= 1
    return count


@kernel
def _try(search: Search, slot: Slot, config: Config, world: np.uint64, index: int) -> float:
    """One simulation of a root action; returns what it gave the player."""
    edge, values = search.root[index], search.tree.values
    simulate(search.guide, search.habits, search.tree, slot, config, world, edge.action)
    edge.visits += 1
    edge.total += values[slot.player]
    for seat in range(config.players):
        search.seat_totals[index, seat] += values[seat]
    return values[slot.player]


@kernel(inline=True)
def _try_each(search: Search, slot: Slot, config: Config, world: np.uint64, count: int) -> float:
    """Try the rivals in one world. Returns the sum of squares of what neither the world nor their means explain."""
    total = squares = 0.0
    for index in search.rivals[:count]:
        edge = search.root[index]
        mean = edge.total / max(edge.visits, 1)
        surprise = _try(search, slot, config, world, index) - mean
        total += surprise
        squares += surprise * surprise
    return max(squares - total * total / count, 0.0)


@kernel(inline=True)
def _rank(search: Search, count: int, noise: float) -> int:
    """Order the rivals by their mean return, leaning on the guide while that is noisy; return how many
    could still be the best. `noise` is the variance of each mean."""
    for index in search.rivals[:count]:
        edge = search.root[index]
        search.merits[index] = edge.total / edge.visits + (
            search.knobs.trust * noise + search.knobs.trust_floor
        ) * math.log(edge.prior)
    _sort_by_merit(search.rivals[:count], search.merits)
    hopeless = search.merits[search.rivals[0]] - search.knobs.sure * math.sqrt(2 * noise)
    while search.merits[search.rivals[count - 1]] < hopeless:
        count -= 1
    return count


@kernel
def _search(search: Search, slot: Slot, config: Config, stream: Stream) -> int:
    """Sequential halving: try every rival in the same worlds, drop the worse half, and repeat.

    Returns the index of the chosen action in `search.root`.
    """
    count = _shortlist(search, slot, config, stream)
    key = random_word(stream)
    forget(search.tree)
    left = search.simulations - 1  # `policy` gives the last to the chosen action
    count = min(count, max(left, 1))
    worlds, scatter, freedom = 0, 0.0, 0
    while count > 1 and left >= count:
        halve_at = left - left // math.ceil(math.log2(count))
        half = (count + 1) // 2
        while count > half:
            scatter += _try_each(search, slot, config, branch(key, worlds), count)
            worlds, freedom, left = worlds + 1, freedom + count - 1, left - count
            possible = _rank(search, count, scatter / max(freedom, 1) / worlds)
            if worlds * worlds >= search.simulations * search.knobs.widest:
                count = possible
            if left - count < halve_at:
                count = min(count, half)
    return search.rivals[0]


@kernel
def _choose_by_search(search: Search, slot: Slot, config: Config, stream: Stream) -> int:
    return search.root[_search(search, slot, config, stream)].action


@kernel
def _analyse(search: Search, slots: Array, configs: Array, streams: Array) -> int:
    """Search, then visit the chosen action once more: so it has a value, and the most visits."""
    chosen = _search(search, slots[0], configs[0], streams[0])
    _try(search, slots[0], configs[0], random_word(streams[0]), chosen)
    return chosen


class SearchAgent(CompiledAgent):
    """Guided by a checkpoint's network if one is given, else by the game's heuristic, else by random play."""

    def __init__(
        self, name: str, game: Game, seed: int | None, simulations: int, checkpoint: Path | None = None
    ) -> None:
        self._simulations = checks.integer(simulations, f"the simulations of {checks.show(name)}", 1, MAX_SIMULATIONS)
        self._guide: CompiledAgent
        if checkpoint is not None:
            self._guide = NetworkAgent(name, game, seed, checkpoint)
        elif heuristic_of(game) is not None:
            self._guide = HeuristicAgent(game, seed)
        else:
            self._guide = RandomAgent(game, seed)
        super().__init__(name, game, seed, None)

    def _connect(self) -> None:
        actions = self.game.num_actions
        self._brain = Search(
            guide=self._guide._brain,
            habits=search_guides.connect(self._guide),
            simulations=self._simulations,
            knobs=Knobs(),
            tree=new_tree(self.game, self._simulations),
            root=np.zeros(actions, Edge.dtype),
            rivals=np.zeros(actions, np.int64),
            merits=np.zeros(actions),
            seat_totals=np.zeros((actions, self.game.num_players)),
        )
        choose.implement(self._brain, _choose_by_search)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_brain": None}  # working memory, which `_connect` makes again

    def _policy(self, state: State) -> Policy:
        # On a copy of the stream, so that `act` then plays the action with the most visits.
        chosen = _analyse(self._brain, state._slots, self.game._configs, self._streams_for(1)[:1].copy())
        root = self._brain.root[: len(state.legal_actions())]
        probabilities = np.zeros(self.game.num_actions)
        probabilities[root["action"]] = root["visits"] / root["visits"].sum()
        return Policy(probabilities, self._brain.seat_totals[chosen] / root["visits"][chosen])


def load_search(name: str, game: Game, seed: int | None) -> SearchAgent:
    """From `mcts`, `mcts:SIMULATIONS` or `mcts:SIMULATIONS:CHECKPOINT`."""
    _, *parts = (part.strip() for part in name.split(":", 2))
    count: Any = parts[0] if parts else DEFAULT_SIMULATIONS
    if parts and count.isascii() and count.isdecimal() and len(count) < 20:
        count = int(count)
    if parts[1:] == [""]:
        raise ValueError(f"{checks.show(name)} lacks the path of a checkpoint after its second colon")
    return SearchAgent(name.strip(), game, seed, count, Path(parts[1]).expanduser() if parts[1:] else None)
