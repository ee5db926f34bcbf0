"""One simulation of a search: select, expand, roll out, back up.

A node stands for what the seat to move can see, so a seat in the tree chooses alike in all the worlds
that it cannot tell apart, and does not see a move made at the same time.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import guides
from paleogym.agents.guides import SearchSettings
from paleogym.agents.softmax import softmax
from paleogym.core import contract
from paleogym.core.bits import count_legal, nth_legal
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import NOBODY, Slot, advance, hash_of_view, room_for_view, win_return
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, nested, typed

EXPLORATION = 1.5  # the weight of the prior in PUCT, against returns from -1 to 1
MAX_DEPTH = 128
EDGES_A_NODE = 16  # the mean for which there is room; a full tree stops growing
_KIND_BITS = 6


class Node(Struct):
    key: np.uint64 = typed(np.uint64)  # a hash of the seat's view; 0 for a free place in the table
    total: float = typed(np.float64)  # of the returns of the seat to move
    visits: int = typed(np.int32)
    first_edge: int = typed(np.int32)
    edges: int = typed(np.int32)  # 0 until it is expanded


class Edge(Struct):
    total: float = typed(np.float64)
    visits: int = typed(np.int32)
    action: int = typed(np.int32)
    prior: float = typed(np.float64)


class Visit(Struct):
    node: int = typed(np.int64)
    edge: int = typed(np.int64)  # -1 at the leaf
    seat: int = typed(np.int64)


class Progress(Struct):
    edges_used: int = typed(np.int64)
    stage: int = typed(np.int64)
    stages_left: int = typed(np.int64)
    world: np.uint64 = typed(np.uint64)  # the key to this simulation's secrets and dice
    action_stream: Stream = nested(Stream)  # for the guide's ties
    draws: Array = typed(np.int64, 1 << _KIND_BITS)  # chance events so far, by kind


class Tree(NamedTuple):
    nodes: Array  # a hash table, never more than half full
    edges: Array
    path: Array
    progress: Array  # one record
    slots: Array  # one: the game that is being simulated
    seen: Array  # an observation's bytes ...
    seen_words: Array  # ... and the same memory as words
    logits: Array
    values: Array  # what the last simulation gave each seat


def new_tree(game: Game, simulations: int) -> Tree:
    seen, seen_words = room_for_view(len(game.observation_names))
    return Tree(
        nodes=np.zeros(2 << simulations.bit_length(), Node.dtype),
        edges=np.zeros(EDGES_A_NODE * (simulations + game.num_actions), Edge.dtype),
        path=np.zeros(MAX_DEPTH, Visit.dtype),
        progress=np.zeros(1, Progress.dtype),
        slots=np.zeros(1, game.internal.slot_dtype),
        seen=seen,
        seen_words=seen_words,
        logits=np.zeros(game.num_actions),
        values=np.zeros(game.num_players),
    )


@kernel(inline=True)
def clear_tree(tree: Tree) -> None:
    clear(tree.nodes)
    tree.progress[0].edges_used = 0


@kernel
def determinize(slot: Slot, root: Slot, config: Config, world: np.uint64) -> None:
    """Copy the root, with all that its player cannot know drawn afresh."""
    copy_into(slot, root)
    slot.dice.state = branch(world, -1)
    contract.resample(slot.position, config, slot.player, slot.dice)


@kernel
def _play(slot: Slot, config: Config, progress: Progress, action: int) -> None:
    """Like `engine.play`, with a stream for each kind of chance: the last seat to move and the number of outcomes.

    So two lines of play in one world share most of their dice, even if one rolls more dice than the other.
    """
    seat = slot.player
    while True:
        advance(slot, config, action, False, False)
        action = -1
        if slot.status != PLAYING:
            return
        if slot.player != NOBODY:
            if count_legal(slot.legal) > 1:
                return
            seat, action = slot.player, nth_legal(slot.legal, 0)
            continue
        outcomes = contract.chance_count(slot.position, config)
        while outcomes:
            kind = (seat + 5 * outcomes) & len(progress.draws) - 1
            progress.draws[kind] += 1
            slot.dice.state = branch(progress.world, progress.draws[kind] << _KIND_BITS | kind)
            contract.apply_chance(slot.position, config, below(slot.dice, outcomes))
            outcomes = contract.chance_count(slot.position, config)


@kernel(inline=True)
def _goes_on(guide: Any, slot: Slot, config: Config, progress: Progress, action: int) -> bool:
    """Play an action; return whether the simulation has yet to reach its end."""
    _play(slot, config, progress, action)
    if slot.status != PLAYING:
        return False
    stage = guides.stage(guide, slot, config)
    progress.stages_left -= stage != progress.stage
    progress.stage = stage
    return progress.stages_left > 0


@kernel
def _find_node(tree: Tree, slot: Slot, config: Config, depth: int) -> int:
    """The node for what the player sees, which is added if it is new. The depth keeps a path from looping."""
    key = hash_of_view(slot, config, np.uint64(depth), tree.seen, tree.seen_words) | np.uint64(1)
    last = len(tree.nodes) - 1
    place = np.int64(key >> np.uint64(1)) & last
    while tree.nodes[place].key != key and tree.nodes[place].key != 0:
        place = place + 1 & last
    tree.nodes[place].key = key
    return int(place)


@kernel
def write_edges(legal: Array, logits: Array, edges: Array) -> None:
    """An unvisited edge for each legal action, with the softmax of the logits as its prior."""
    for rank in range(len(edges)):
        clear(edges[rank])
        edges[rank].action = nth_legal(legal, rank)
        edges[rank].prior = logits[edges[rank].action]
    softmax(edges["prior"], edges["prior"])


@kernel(inline=True)
def _select(edges: Array, node: Node) -> int:
    """PUCT. Each edge starts from one visit's worth of the node's own mean."""
    mean, exploration = node.total / node.visits, EXPLORATION * math.sqrt(node.visits)
    best, highest = node.first_edge, -math.inf
    for index in range(node.first_edge, node.first_edge + node.edges):
        edge = edges[index]
        score = (edge.total + mean + exploration * edge.prior) / (edge.visits + 1)
        if score > highest:
            best, highest = index, score
    return best


@kernel(inline=True)
def back_up(tree: Tree, depth: int) -> None:
    for step in range(depth):
        visit = tree.path[step]
        tree.nodes[visit.node].visits += 1
        tree.nodes[visit.node].total += tree.values[visit.seat]
        if visit.edge >= 0:
            tree.edges[visit.edge].visits += 1
            tree.edges[visit.edge].total += tree.values[visit.seat]


@kernel(inline=True)
def has_room(tree: Tree, slot: Slot) -> bool:
    return tree.progress[0].edges_used + count_legal(slot.legal) <= len(tree.edges)


@kernel(inline=True)
def expand(tree: Tree, node: Node, slot: Slot, logits: Array) -> None:
    first, count = tree.progress[0].edges_used, count_legal(slot.legal)
    write_edges(slot.legal, logits, tree.edges[first : first + count])
    node.first_edge, node.edges, tree.progress[0].edges_used = first, count, first + count


@kernel
def descend(
    guide: Any, settings: SearchSettings, tree: Tree, root: Slot, config: Config, world: np.uint64, action: int
) -> int:
    """Play one action at the root, in the world that a key stands for, and go on to a leaf. Return the path's length.

    The leaf is left in `tree.slots[0]`. If its game is over, `tree.values` has the result.
    """
    slot, progress = tree.slots[0], tree.progress[0]
    determinize(slot, root, config, world)
    progress.world, progress.action_stream.state = world, branch(world, -2)
    progress.stage, progress.stages_left = guides.stage(guide, slot, config), settings.lookahead
    clear(progress.draws)

    depth = 0
    going = _goes_on(guide, slot, config, progress, action)
    while going and depth < MAX_DEPTH:
        visit = tree.path[depth]
        visit.node, visit.edge, visit.seat = _find_node(tree, slot, config, depth), -1, slot.player
        depth += 1
        node = tree.nodes[visit.node]
        if node.edges == 0:
            if node.visits < settings.expand_after or not has_room(tree, slot):
                break
            guides.priors(guide, slot, config, tree.logits)
            expand(tree, node, slot, tree.logits)
        visit.edge = _select(tree.edges, node)
        going = _goes_on(guide, slot, config, progress, tree.edges[visit.edge].action)

    decisions = depth
    while going and decisions < settings.rollout_depth:
        going = _goes_on(guide, slot, config, progress, guides.play_on(guide, slot, config, progress.action_stream))
        decisions += 1
    if slot.status != PLAYING:
        for seat in range(config.players):  # whatever the game's own reward is
            tree.values[seat] = win_return(slot, config, seat)
    return depth
