"""Self-play: how a network draws an action and records it, and whole games of the built-in network with itself."""

import math

import numpy as np

from paleogym.agents.softmax import sample, softmax, uniform
from paleogym.agents.sparse.advice import Advice, advise_after
from paleogym.agents.sparse.player import Player, weigh_actions
from paleogym.core.bits import count_legal
from paleogym.core.chance import Stream, branch, branches
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.networks.built_in import BuiltInModel
from paleogym.training.policy_gradient.returns import (
    STANDING,
    STEP,
    Objective,
    Shard,
    Step,
    Target,
    Totals,
    finish,
    utility,
)

MOST_DECISIONS = 4000  # a longer game is cut there, and its standing counts as its result
LEAST_KEPT = 0.2  # the share of the surest decisions that are still learnt from, mainly for their values
UNTAUGHT = -1
STREAM = Stream.dtype


def new_shard(game: Game, room: int) -> Shard:
    return Shard(
        slots=np.zeros(room, game.internal.slot_dtype),
        targets=np.zeros(room, Target.dtype),
        priors=np.zeros((room, game.num_actions), np.float32),
        totals=np.zeros(1, Totals.dtype),
    )


def split(shard: Shard, parts: int) -> list[Shard]:
    """Its filled rows, in so many parts. The first has all the totals."""
    columns = (np.array_split(array[: shard.totals["samples"][0]], parts) for array in shard[:-1])
    totals = [shard.totals] + [np.zeros_like(shard.totals)] * (parts - 1)
    return [Shard._make(part) for part in zip(*columns, totals, strict=True)]


@kernel(inline=True)
def _share_kept(probabilities: Array) -> float:
    """A decision that the policy is sure of has almost no gradient, and learning costs three times as much as play."""
    doubt = 1.0
    for probability in probabilities:
        doubt -= probability**2
    return min(max(1.6 * doubt, LEAST_KEPT), 1.0)


@kernel
def decide(
    results: Array,
    advice: Advice,
    objective: Objective,
    slot: Slot,
    config: Config,
    stream: Stream,
    taught: int,
    step: Step,
    shard: Shard,
) -> int:
    """Draw an action's rank from a row like `Network.results`, which is overwritten, and record the decision.

    `taught` is the rank of a teacher's action, which is then the one to learn.
    """
    count = count_legal(slot.legal)
    players = config.players
    probabilities = results[:count]
    chances = results[count + players : count + 2 * players]
    softmax(probabilities, probabilities)
    softmax(chances, chances)
    clear(step)
    step.mover = slot.player
    step.sample = -1
    for place in range(players):
        seat = (slot.player + place) % players
        step.base[seat] = utility(objective, config, advice.standing[0], seat)
        step.values[seat] = step.base[seat] + results[count + place]
        step.chances[seat] = chances[place]
    rank = sample(probabilities, stream)
    kept = _share_kept(probabilities) if taught == UNTAUGHT else 1.0
    if uniform(stream) < kept:
        step.sample = shard.totals[0].samples
        shard.totals[0].samples += 1
        target = shard.targets[step.sample]
        target.rank = rank if taught == UNTAUGHT else taught
        target.probability = max(probabilities[target.rank], 1e-30)
        target.weight = 1 / kept
        copy_into(shard.slots[step.sample], slot)
        for other in range(count):
            shard.priors[step.sample, other] = advice.priors[other]
    return rank


@kernel
def play_rank(player: Player, objective: Objective, slot: Slot, config: Config, rank: int, step: Step) -> None:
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
            play_rank(player, objective, slot, config, rank, step)
            made += 1
        finish(objective, slot, config, steps[:made], shard)


def play_alone(model: BuiltInModel, objective: Objective, decisions: int, key: np.uint64) -> list[Shard]:
    """Whole games with the network in every seat, until so many decisions are made. Each thread gives a shard."""
    game = model.game
    players = model.players()
    share = math.ceil(decisions / len(players))

    def play_share(player: Player, key: np.uint64) -> Shard:
        shard = new_shard(game, share + MOST_DECISIONS)
        slots = np.zeros(1, game.internal.slot_dtype)
        _play_games(player, objective, slots, game.internal.configs, key, share, np.zeros(MOST_DECISIONS, STEP), shard)
        return split(shard, 1)[0]

    return list(model.threads.map(play_share, players, branches(int(key), np.arange(len(players)))))
