"""The same search, guided by a Python policy that evaluates the leaves of many games in one call."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from paleogym.agents.guides import Guide, SearchSettings, no_opinion
from paleogym.agents.networks.policies import Call, PolicyAgent, values_by_seat
from paleogym.agents.networks.values import win_returns
from paleogym.agents.search.root import Root, add_result, close_world, new_root, shortlist, wants_world, write_policy
from paleogym.agents.search.tree import (
    MAX_DEPTH,
    Tree,
    Visit,
    back_up,
    descend,
    expand,
    has_room,
    new_tree,
    write_edges,
)
from paleogym.core.agent import Policy
from paleogym.core.bits import count_legal
from paleogym.core.chance import branch, random_word
from paleogym.core.contract import PLAYING
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MEMORY = 1 << 26  # bytes for the trees of the games that are searched together
# The policy gives the priors and values from Python, so the kernels' guide is never asked.
_NO_GUIDE = Guide(no_opinion, no_opinion, expand_after=1 << 40)
_NO_PARAMS = np.zeros(1, [("guides_nothing", np.int8)])
_SETTINGS = _NO_GUIDE.connect(_NO_PARAMS)


class Leaf(Struct):
    game: int = typed(np.int64)
    candidate: int = typed(np.int64)  # its place in the ranking
    depth: int = typed(np.int64)


class Forest(NamedTuple):
    trees: Tree  # `nodes`, `edges` and `progress` have a row for each game; `path`, `slots` and `values` for each leaf
    leaves: Array


@kernel(inline=True)
def _root_of(roots: Root, game: int) -> Root:
    return Root(
        roots.halving[game], roots.edges[game], roots.candidates[game], roots.scores[game], roots.seat_totals[game]
    )


@kernel(inline=True)
def _tree_of(trees: Tree, game: int, leaf: int) -> Tree:
    return Tree(
        trees.nodes[game],
        trees.edges[game],
        trees.path[leaf],
        trees.progress[game],
        trees.slots[leaf : leaf + 1],
        trees.seen,
        trees.seen_words,
        trees.logits,
        trees.values[leaf],
    )


@kernel
def _open_roots(roots: Root, slots: Array, rows: Array, streams: Array, logits: Array, simulations: int) -> None:
    for game in range(len(rows)):
        root, legal, stream = _root_of(roots, game), slots[rows[game]].legal, streams[rows[game]]
        write_edges(legal, logits[game], root.edges[: count_legal(legal)])
        shortlist(root, count_legal(legal), simulations, random_word(stream), stream)


@kernel
def _select_leaves(
    guide: Array, settings: SearchSettings, forest: Forest, roots: Root, slots: Array, rows: Array, configs: Array
) -> int:
    """Descend from each candidate of each game that wants another world. Return the number of leaves."""
    count = 0
    for game in range(len(rows)):
        root = _root_of(roots, game)
        halving = root.halving[0]
        for candidate in range(halving.count if wants_world(halving) else 0):
            leaf, tree = forest.leaves[count], _tree_of(forest.trees, game, count)
            world, action = branch(halving.key, halving.worlds), root.edges[root.candidates[candidate]].action
            leaf.game, leaf.candidate = game, candidate
            leaf.depth = descend(guide, settings, tree, slots[rows[game]], configs[0], world, action)
            count += 1
    return count


@kernel
def _back_up_leaves(
    settings: SearchSettings,
    simulations: int,
    forest: Forest,
    count: int,
    roots: Root,
    players: Array,
    logits: Array,
    values: Array,
) -> None:
    """`logits` and `values` have a row for each leaf whose game is not over."""
    answer, seats = 0, values.shape[1]
    for index in range(count):
        leaf = forest.leaves[index]
        root, tree = _root_of(roots, leaf.game), _tree_of(forest.trees, leaf.game, index)
        slot = tree.slots[0]
        if slot.status == PLAYING:
            last = tree.path[leaf.depth - 1]
            if last.edge < 0 and tree.nodes[last.node].edges == 0 and has_room(tree, slot):
                expand(tree, tree.nodes[last.node], slot, logits[answer])
            for steps in range(seats):
                tree.values[(slot.player + steps) % seats] = values[answer, steps]
            answer += 1
        back_up(tree, leaf.depth)
        add_result(root, root.candidates[leaf.candidate], players[leaf.game], tree.values)
        if leaf.candidate == root.halving[0].count - 1:
            close_world(root, settings, simulations, slot.status != PLAYING)


@kernel
def _write_policies(
    roots: Root, slots: Array, rows: Array, estimates: Array, probabilities: Array, values: Array
) -> None:
    for game, row in enumerate(rows):
        root = _root_of(roots, game)
        # The policy's own estimate counts as a visit, so that the chosen action has a value and the most visits.
        add_result(root, root.candidates[0], slots[row].player, estimates[row])
        write_policy(root, count_legal(slots[row].legal), probabilities[row], values[row])


class BatchedSearchAgent(PolicyAgent):
    """Searches with the priors and values of another agent's policy."""

    def __init__(self, name: str, guide: PolicyAgent, seed: int | None, simulations: int) -> None:
        super().__init__(name, guide.game, seed, guide.function, sample=False)
        self._simulations = simulations

    def _evaluate_with_values(self, call: Call, slots: Array, rows: Array) -> tuple[Array, Array]:
        logits, values = self.evaluate(call, slots, rows)
        if values is None:
            raise ValueError(f"{self.name} searches, so its policy must return (logits, values), not logits alone")
        if (returns := win_returns(values)) is None:
            raise ValueError(
                f'{self.name} searches, so its values must be expected returns under reward="win", from -1 to 1, '
                f"but it gave values from {values.min():.3g} to {values.max():.3g}"
            )
        return logits, returns

    def _search(self, call: Call, slots: Array, rows: Array, streams: Array, one: Tree) -> tuple[Root, Array]:
        """The roots after their searches, and the policy's own values there."""
        game, roots = self.game, new_root(self.game, len(rows))
        logits, values = self._evaluate_with_values(call, slots, rows)
        _open_roots(roots, slots, rows, streams, logits, self._simulations)
        leaves = int(roots.halving["count"].sum())
        trees = one._replace(
            **{name: np.zeros((len(rows), *part.shape), part.dtype) for name, part in _own_parts(one).items()},
            path=np.zeros((leaves, MAX_DEPTH), Visit.dtype),
            slots=np.zeros(leaves, game.internal.slot_dtype),
            values=np.zeros((leaves, game.num_players)),
        )
        forest = Forest(trees, np.zeros(leaves, Leaf.dtype))
        players = slots["player"][rows]
        while count := _select_leaves(_NO_PARAMS, _SETTINGS, forest, roots, slots, rows, game.internal.configs):
            playing = (trees.slots["status"][:count] == PLAYING).nonzero()[0]
            answers = self._evaluate_with_values(call, trees.slots, playing) if len(playing) else (logits, values)
            _back_up_leaves(_SETTINGS, self._simulations, forest, count, roots, players, *answers)
        return roots, values

    def _searches(self, call: Call, slots: Array, rows: Array, streams: Array) -> Iterator[tuple[Array, Root, Array]]:
        """As many of the rows at a time as fit in memory, with what `_search` gives for them."""
        one = new_tree(self.game, self._simulations)
        together = max(1, MEMORY // sum(part.nbytes for part in _own_parts(one).values()))
        for start in range(0, len(rows), together):
            some = rows[start : start + together]
            yield some, *self._search(call, slots, some, streams, one)

    def choose(self, call: Call, slots: Array, rows: Array, actions: Array) -> None:
        for some, roots, _ in self._searches(call, slots, rows, self.streams_for(len(slots))):
            actions[some] = roots.edges["action"][np.arange(len(some)), roots.candidates[:, 0]]

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy:
        probabilities = np.zeros((len(slots), self.game.num_actions))
        values = np.zeros((len(slots), self.game.num_players))
        streams = self.streams_for(len(slots)).copy()
        with self.function.ready() as call:
            for some, roots, estimates in self._searches(call, slots, rows, streams):
                _write_policies(roots, slots, some, values_by_seat(slots, some, estimates), probabilities, values)
        return Policy(probabilities, values)


def _own_parts(tree: Tree) -> dict[str, Array]:
    return {"nodes": tree.nodes, "edges": tree.edges, "progress": tree.progress}
