"""The kernels in which a network plays."""

import numpy as np

from paleogym.agents.sparse.advice import Advice, advise_after, write_standing
from paleogym.agents.sparse.player import Player, weigh_actions
from paleogym.core.bits import nth_legal
from paleogym.core.chance import Stream, branch
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import each, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.policy_gradient.shards import (
    MOST_DECISIONS,
    STANDING,
    STEP,
    UNTAUGHT,
    Objective,
    Shard,
    Step,
    decide,
    finish,
    new_shard,
    utility,
)
from paleogym.training.policy_gradient.tables import Tables, rank_played

STREAM = Stream.dtype


@kernel
def _play_rank(player: Player, objective: Objective, slot: Slot, config: Config, rank: int, step: Step) -> None:
    """Play one of the actions just weighed, and note what an advisor thinks that it cost."""
    action = player.network.listed[rank]
    if player.network.advice.priors[rank] < 0:
        after = scratch(STANDING)
        advise_after(player.advisor, slot, config, action, after)
        for seat in range(config.players):
            step.regrets[seat] = step.base[seat] - utility(objective, config, after, seat)
    play(slot, config, action)


@kernel
def _play_games(
    player: Player,
    objective: Objective,
    slots: Array,
    configs: Array,
    key: np.uint64,
    decisions: int,
    steps: Array,
    shard: Shard,
) -> None:
    slot = slots[0]
    config = configs[0]
    network = player.network
    stream = scratch(STREAM)
    stream.state = branch(key, -1)
    while shard.totals[0].decisions < decisions:
        deal(slot, config, branch(key, shard.totals[0].games))
        made = 0
        while slot.status == PLAYING and made < MOST_DECISIONS:
            step = steps[made]
            weigh_actions(player, slot, config, stream, True)
            rank = decide(network.results, network.advice, objective, slot, config, stream, UNTAUGHT, step, shard)
            _play_rank(player, objective, slot, config, rank, step)
            made += 1
        finish(objective, slot, config, steps[:made], shard)


def play_alone(game: Game, player: Player, objective: Objective, decisions: int, key: np.uint64) -> Shard:
    """Whole games with the built-in network in every seat, until so many decisions are made. It frees the GIL."""
    shard = new_shard(game, decisions + MOST_DECISIONS)
    slots = np.zeros(1, game.internal.slot_dtype)
    _play_games(player, objective, slots, game.internal.configs, key, decisions, np.zeros(MOST_DECISIONS, STEP), shard)
    return shard


@kernel
def move_built_in(player: Player, objective: Objective, tables: Tables, rows: Array, shard: Shard) -> None:
    """A `Move` of the built-in network."""
    config = tables.configs[0]
    network = player.network
    for row in rows:
        slot = tables.slots[row]
        stream = tables.streams[row]
        step = tables.steps[row, tables.made[row]]
        weigh_actions(player, slot, config, stream, True)
        rank = decide(network.results, network.advice, objective, slot, config, stream, tables.taught[row], step, shard)
        _play_rank(player, objective, slot, config, rank_played(tables, row, rank), step)
        tables.made[row] += 1


@kernel(inline=True)
def _keep_legal(slot: Slot, players: int, outputs: Array) -> None:
    """Close up a row of `Outputs`, so that it is like `Network.results`."""
    count = 0
    for word in range(len(slot.legal)):
        for bit in each(slot.legal[word]):
            outputs[count] = outputs[64 * word + bit]
            count += 1
    for place in range(2 * players):
        outputs[count + place] = outputs[len(outputs) - 2 * players + place]


@kernel
def move_by_outputs(
    outputs: Array, advice: Advice, objective: Objective, tables: Tables, rows: Array, shard: Shard
) -> None:
    """A `Move` of a torch module, given its `Outputs` side by side for each of the rows."""
    config = tables.configs[0]
    for index, row in enumerate(rows):
        slot = tables.slots[row]
        stream = tables.streams[row]
        step = tables.steps[row, tables.made[row]]
        _keep_legal(slot, config.players, outputs[index])
        write_standing(slot, config, advice.standing[0])
        rank = decide(outputs[index], advice, objective, slot, config, stream, tables.taught[row], step, shard)
        play(slot, config, nth_legal(slot.legal, rank_played(tables, row, rank)))
        tables.made[row] += 1
