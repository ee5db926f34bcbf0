"""`mcts`: information-set tree search for any game. This file decides which actions to try at the root."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.champions import load_champion, load_checkpoint
from paleogym.agents.compiled import CompiledAgent, RandomAgent, choose
from paleogym.agents.heuristics import HeuristicAgent, heuristic_of
from paleogym.agents.search import guides as search_guides
from paleogym.agents.search.guides import Habits
from paleogym.agents.search.tree import Edge, Tree, forget, imagine, new_tree, simulate, write_edges
from paleogym.core.agent import Policy
from paleogym.core.bits import count_legal
from paleogym.core.chance import Stream, below, branch, random_word
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.intrinsics import clear
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util import checks

DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 1_000_000
LEAST_ODDS = 2.0  # an action is tried if its odds against the guide's favourite reach this over the simulations
TRUST_IN_NOISE = 6.0  # the return that one logit of the guide is worth, for each unit of a mean's variance
MOST_TRUST = 0.05  # so that the guide alone cannot make an action hopeless
CONFIDENCE = 2.0  # standard errors behind the best at which an action is hopeless


class Search(NamedTuple):
    guide: Any
    habits: Habits
    simulations: int
    tree: Tree
    root: Array  # an edge for each legal action
    rivals: Array  # indices of `root`: first those still in the running, best first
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


@kernel
def _shortlist(search: Search, count: int, stream: Stream) -> int:
    """Order the root's actions by the guide, at random where it ties; return how many are worth trying."""
    for index in range(count):
        other = below(stream, index + 1)
        search.rivals[index] = search.rivals[other]
        search.rivals[other] = index
        search.merits[index] = search.root[index].prior
        clear(search.seat_totals[index])
    _sort_by_merit(search.rivals[:count], search.merits)
    least = search.merits[search.rivals[0]] * LEAST_ODDS / search.simulations
    while count > 1 and (count >= search.simulations or search.merits[search.rivals[count - 1]] < least):
        count -= 1
    return count


@kernel
def _try_each(search: Search, slot: Slot, config: Config, world: np.uint64, count: int) -> float:
    """Simulate each rival in one world. Returns the sum of squares that neither it nor their means explain."""
    total = squares = 0.0
    values = search.tree.values
    for index in search.rivals[:count]:
        edge = search.root[index]
        simulate(search.guide, search.habits, search.tree, slot, config, world, edge.action)
        surprise = values[slot.player] - edge.total / max(edge.visits, 1)
        total += surprise
        squares += surprise * surprise
        edge.visits += 1
        edge.total += values[slot.player]
        for seat in range(config.players):
            search.seat_totals[index, seat] += values[seat]
    return max(squares - total * total / count, 0.0)


@kernel
def _rank(search: Search, count: int, noise: float, doubt: float) -> int:
    """Order the rivals by their mean return, leaning on the guide while that is noisy; return how many
    are not hopeless. `noise` is the variance of each mean; `doubt` widens the margin."""
    trust = search.habits.trust + min(TRUST_IN_NOISE * noise, MOST_TRUST)
    for index in search.rivals[:count]:
        edge = search.root[index]
        search.merits[index] = edge.total / edge.visits + trust * math.log(edge.prior)
    _sort_by_merit(search.rivals[:count], search.merits)
    hopeless = search.merits[search.rivals[0]] - CONFIDENCE * math.sqrt(2 * noise) - doubt
    while search.merits[search.rivals[count - 1]] < hopeless:
        count -= 1
    return count


@kernel
def _choose_by_search(search: Search, slot: Slot, config: Config, stream: Stream) -> int:
    """Sequential halving: try every rival in the same worlds, drop the worse half, and repeat."""
    count, imagined, key = count_legal(slot.legal), search.tree.slots[0], random_word(stream)
    imagine(imagined, slot, config, branch(key, -1))
    write_edges(search.guide, imagined, config, search.tree.logits, search.root[:count])
    count = _shortlist(search, count, stream)
    forget(search.tree)

    left = search.simulations - 1  # `policy` gives the last to the chosen action
    fewest_worlds = math.sqrt(search.simulations) / 4  # before any rival is called hopeless
    worlds, squares, freedom, endings = 0, 0.0, 0, False
    while 1 < count <= left:
        half, halve_at = (count + 1) // 2, left - left // math.ceil(math.log2(count))
        while count > half:
            squares += _try_each(search, slot, config, branch(key, worlds), count)
            worlds, freedom, left = worlds + 1, freedom + count - 1, left - count
            # Where games end, results that have all been equal prove little: the next could be the opposite.
            endings |= imagined.status != PLAYING
            hopeful = _rank(search, count, squares / freedom / worlds, endings / worlds)
            if search.habits.stops_early and worlds >= fewest_worlds:
                count = hopeful
            if left - count < halve_at:
                count = min(count, half)
    return search.root[search.rivals[0]].action


class SearchAgent(CompiledAgent):
    """Guided by a checkpoint's network if one is given, else by the game's heuristic, else by random play."""

    def __init__(
        self, name: str, game: Game, seed: int | None, simulations: int, checkpoint: Path | None = None
    ) -> None:
        if reason := game.internal.rules.why_no_search:
            raise ValueError(f"{checks.show(name)} searches, so it cannot play {game.name}: {reason}")
        self._simulations = checks.integer(simulations, f"the simulations of {checks.show(name)}", 1, MAX_SIMULATIONS)
        self._guide: Any
        if checkpoint is not None:
            self._guide = load_checkpoint(name, game, seed, checkpoint)
        elif checks.plain(name.partition(":")[0]) == "champion":
            self._guide = load_champion(game, seed)
        elif heuristic_of(game) is not None:
            self._guide = HeuristicAgent(game, seed)
        else:
            self._guide = RandomAgent(game, seed)
        super().__init__(name, game, seed, None)

    def _connect(self) -> None:
        actions = self.game.num_actions
        self.params = Search(
            guide=self._guide.params,
            habits=search_guides.connect(self._guide),
            simulations=self._simulations,
            tree=new_tree(self.game, self._simulations),
            root=np.zeros(actions, Edge.dtype),
            rivals=np.zeros(actions, np.int64),
            merits=np.zeros(actions),
            seat_totals=np.zeros((actions, self.game.num_players)),
        )
        choose.implement(self.params, _choose_by_search)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"params": None}  # working memory, which `_connect` makes again

    def _policy(self, state: State) -> Policy:
        streams = self.streams_for(1)
        key = streams["state"][0]
        self._act(state)
        streams["state"][0] = key  # so that `act` then makes this same search
        # One more visit gives the chosen action a value even if it had no rival, and the most visits.
        _try_each(self.params, state.internal.slots[0], self.game.internal.configs[0], key, 1)
        chosen = self.params.rivals[0]
        root = self.params.root[: len(state.legal_actions())]
        probabilities = np.zeros(self.game.num_actions)
        probabilities[root["action"]] = root["visits"] / root["visits"].sum()
        return Policy(probabilities, self.params.seat_totals[chosen] / root["visits"][chosen])


def load_search(name: str, game: Game, seed: int | None) -> SearchAgent:
    """From `mcts`, `mcts:SIMULATIONS`, `mcts:SIMULATIONS:CHECKPOINT` or `champion:SIMULATIONS`."""
    _, *parts = (part.strip() for part in name.split(":", 2 if checks.plain(name).startswith("mcts") else 1))
    count: Any = parts[0] if parts else DEFAULT_SIMULATIONS
    if parts and count.isascii() and count.isdecimal() and len(count) < 20:
        count = int(count)
    if parts[1:] == [""]:
        raise ValueError(f"{checks.show(name)} lacks the path of a checkpoint after its second colon")
    return SearchAgent(name.strip(), game, seed, count, Path(parts[1]).expanduser() if parts[1:] else None)
