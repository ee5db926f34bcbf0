"""Information-set tree search for any game, guided by a compiled agent."""

from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import guides
from paleogym.agents.compiled import CompiledAgent, CompiledPolicyAgent, assess, choose
from paleogym.agents.guides import SearchSettings
from paleogym.agents.search.root import Root, add_result, close_world, new_root, shortlist, wants_world, write_policy
from paleogym.agents.search.tree import Tree, back_up, clear_tree, descend, determinize, new_tree, write_edges
from paleogym.core.bits import count_legal
from paleogym.core.chance import Stream, branch, random_word
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


class Search(NamedTuple):
    guide: Any
    settings: SearchSettings
    simulations: int
    tree: Tree
    root: Root


@kernel
def _simulate(search: Search, slot: Slot, config: Config, world: np.uint64, index: int) -> None:
    tree = search.tree
    depth = descend(search.guide, search.settings, tree, slot, config, world, search.root.edges[index].action)
    if tree.slots[0].status == PLAYING:
        guides.leaf_values(search.guide, tree.slots[0], config, tree.values)
    back_up(tree, depth)
    add_result(search.root, index, slot.player, tree.values)


@kernel
def _choose_by_search(search: Search, slot: Slot, config: Config, stream: Stream) -> int:
    tree, root, halving = search.tree, search.root, search.root.halving[0]
    count, sampled, key = count_legal(slot.legal), tree.slots[0], random_word(stream)
    determinize(sampled, slot, config, branch(key, -1))
    guides.priors(search.guide, sampled, config, tree.logits)
    write_edges(sampled.legal, tree.logits, root.edges[:count])
    shortlist(root, count, search.simulations, key, stream)
    clear_tree(tree)
    while wants_world(halving):
        for index in root.candidates[: halving.count]:
            _simulate(search, slot, config, branch(key, halving.worlds), index)
        close_world(root, search.settings, search.simulations, sampled.status != PLAYING)
    return root.edges[root.candidates[0]].action


@kernel
def _assess(search: Search, slot: Slot, config: Config, stream: Stream, probabilities: Array, values: Array) -> None:
    world = stream.state
    _choose_by_search(search, slot, config, stream)
    # One more visit gives the chosen action a value even if it was the only candidate, and the most visits.
    _simulate(search, slot, config, world, search.root.candidates[0])
    write_policy(search.root, count_legal(slot.legal), probabilities, values)


class SearchAgent(CompiledPolicyAgent):
    """Searches with the `Guide` that another agent gives."""

    def __init__(self, name: str, base: CompiledAgent, seed: int | None, simulations: int) -> None:
        self.base = base
        self._simulations = simulations
        super().__init__(name, base.game, seed, None)

    def _connect(self) -> None:
        settings = self.base.guide().connect(self.base.params)
        tree = new_tree(self.game, self._simulations)
        self.params = Search(self.base.params, settings, self._simulations, tree, new_root(self.game))
        choose.implement(self.params, _choose_by_search)
        assess.implement(self.params, _assess)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"params": None}  # working memory, which `_connect` makes again
