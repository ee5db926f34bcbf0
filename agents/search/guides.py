"""What steers a search: a heuristic, a network, or nothing. A guide is the params of one of those agents."""

import math
from typing import Any, NamedTuple

from paleogym.agents import heuristics
from paleogym.agents.compiled import CompiledAgent, RandomAgent, choose
from paleogym.agents.heuristics import HeuristicAgent, heuristic_of
from paleogym.agents.networks import afterstates
from paleogym.agents.networks.afterstates import AfterstateAgent, Evaluator
from paleogym.agents.networks.features import features_of
from paleogym.agents.networks.mlp import Network, NetworkAgent, evaluate
from paleogym.agents.sparse import network as sparse
from paleogym.agents.sparse.player import Player, SparseAgent, weigh_actions
from paleogym.core.chance import Stream, branch
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.jit.intrinsics import clear, scratch
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array

STREAM = Stream.dtype

# Each takes (guide, slot, config) first.
priors = Hook("priors", 0)  # (logits) writes a logit for each legal action
leaf_values = Hook("leaf_values", 0)  # (values) writes each seat's expected return, with reward="win"
play_on = Hook("play_on", 0)  # (stream) -> a move of a rollout
stage = Hook("stage", 0)  # () -> a number whose changes count towards `SearchSettings.lookahead`


class SearchSettings(NamedTuple):
    """How a search uses its guide."""

    rolls_out: bool  # whether the guide plays on from a leaf of the tree before it is valued
    lookahead: int  # a simulation ends once the stage has changed so often
    expand_after: int  # the visits that a leaf gets before it is expanded
    stops_early: bool  # whether hopeless actions are dropped at once: unsound while the tree is changing their values
    prior_weight: float  # the return that one logit of the guide is worth, however many simulations disagree


@kernel
def _heuristic_priors(params: Array, slot: Slot, config: Config, logits: Array) -> None:
    ratings = params[0].ratings
    heuristics.rate(slot.position, config, params[0].weights, slot.player, slot.legal, ratings)
    for action in range(len(logits)):
        logits[action] = ratings[action]


@kernel(inline=True)
def _returns_from_logits(values: Array, config: Config) -> None:
    highest, total = -math.inf, 0.0
    for seat in range(config.players):
        highest = max(highest, values[seat])
    for seat in range(config.players):
        values[seat] = math.exp(values[seat] - highest)
        total += values[seat]
    for seat in range(config.players):
        chance = values[seat] / total
        values[seat] = chance - (1 - chance) / max(config.players - 1, 1)


@kernel
def _heuristic_values(params: Array, slot: Slot, config: Config, values: Array) -> None:
    heuristics.prospects(slot.position, config, params[0].weights, values)
    _returns_from_logits(values, config)


@kernel(inline=True)
def _heuristic_stage(guide: Any, slot: Slot, config: Config) -> int:
    return heuristics.stage(slot.position, config, slot.player)


@kernel
def _network_priors(network: Network, slot: Slot, config: Config, logits: Array) -> None:
    evaluate(network, slot, config, slot.player)
    for action in range(len(logits)):
        logits[action] = network.output[action]


@kernel
def _network_values(network: Network, slot: Slot, config: Config, values: Array) -> None:
    evaluate(network, slot, config, slot.player)
    for steps in range(config.players):
        values[(slot.player + steps) % config.players] = network.output[network.num_actions + steps]


@kernel
def _evaluator_priors(evaluator: Evaluator, slot: Slot, config: Config, logits: Array) -> None:
    afterstates.forget(evaluator)
    afterstates.weigh_actions(evaluator, slot, config)
    for action in range(len(logits)):
        logits[action] = evaluator.utilities[action] / afterstates.POLICY_TEMPERATURE


@kernel
def _evaluator_values(evaluator: Evaluator, slot: Slot, config: Config, values: Array) -> None:
    afterstates.weigh_actions(evaluator, slot, config)
    for seat in range(config.players):
        chance = evaluator.workings[0].best_values[afterstates.WIN, seat]
        values[seat] = chance - (1 - chance) / (config.players - 1)


@kernel(inline=True)
def _advisers_move(evaluator: Evaluator, slot: Slot, config: Config, stream: Stream) -> int:
    """The network's own would cost thirty times as much."""
    return heuristics.choose_best_rated(evaluator.finisher, slot, config, stream)


@kernel
def _player_priors(player: Player, slot: Slot, config: Config, logits: Array) -> None:
    stream = scratch(STREAM)  # for the secrets that an advisor imagines, so that the world's dice stay as they are
    stream.state = branch(slot.dice.state, 0)
    for rank in range(weigh_actions(player, slot, config, stream, False)):
        logits[player.network.listed[rank]] = player.network.results[rank]


@kernel
def _player_values(player: Player, slot: Slot, config: Config, values: Array) -> None:
    first = sparse.evaluate(player.network, slot, config, True) + config.players
    for place in range(config.players):
        values[(slot.player + place) % config.players] = player.network.results[first + place]
    _returns_from_logits(values, config)


@kernel(inline=True)
def _advised_values(player: Player, slot: Slot, config: Config, values: Array) -> None:
    _evaluator_values(player.advisor, slot, config, values)


@kernel(inline=True)
def _advised_move(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    return _advisers_move(player.advisor, slot, config, stream)


@kernel(inline=True)
def _own_move(guide: Any, slot: Slot, config: Config, stream: Stream) -> int:
    return choose(guide, slot, config, stream)


@kernel(inline=True)
def _no_opinion(guide: Any, slot: Slot, config: Config, out: Array) -> None:
    clear(out)


@kernel(inline=True)
def _one_stage(guide: Any, slot: Slot, config: Config) -> int:
    return 0


# For a network that gives priors and values, and is trusted without rollouts.
BY_NETWORK = SearchSettings(rolls_out=False, lookahead=1, expand_after=1, stops_early=False, prior_weight=0.02)


def connect(guide: CompiledAgent) -> SearchSettings:
    """Make the hooks answer for this agent's params."""
    answers: list[Any]
    if isinstance(guide, HeuristicAgent):
        heuristic = heuristic_of(guide.game)
        assert heuristic is not None
        answers = [_heuristic_priors, _heuristic_values, _heuristic_stage, _own_move]
        # A good guide's own moves are a steadier estimate than the first few tries of other moves.
        settings = SearchSettings(
            rolls_out=True, lookahead=heuristic.lookahead, expand_after=128, stops_early=True, prior_weight=0.001
        )
    elif isinstance(guide, NetworkAgent):
        answers = [_network_priors, _network_values, _one_stage, _own_move]
        settings = BY_NETWORK
    elif isinstance(guide, SparseAgent) and not guide.is_advised:
        answers = [_player_priors, _player_values, _one_stage, _own_move]
        settings = BY_NETWORK
    elif isinstance(guide, AfterstateAgent | SparseAgent):
        answers = [_evaluator_priors, _evaluator_values, _heuristic_stage, _advisers_move]
        features = features_of(guide.game)
        assert features is not None
        settings = SearchSettings(
            rolls_out=True, lookahead=features.lookahead, expand_after=128, stops_early=True, prior_weight=0.005
        )
        if isinstance(guide, SparseAgent):
            answers = [_player_priors, _advised_values, _heuristic_stage, _advised_move]
            # Its priors play far better than the heuristic's rollouts, so the sooner a leaf gets them the better.
            settings = settings._replace(expand_after=1)
    elif isinstance(guide, RandomAgent):
        answers = [_no_opinion, _no_opinion, _one_stage, _own_move]
        settings = SearchSettings(rolls_out=True, lookahead=1, expand_after=1, stops_early=False, prior_weight=0.0)
    else:
        raise TypeError(f"{guide!r} cannot guide a search")
    for hook, answer in zip((priors, leaf_values, stage, play_on), answers, strict=True):
        hook.implement(guide.params, answer)
    return settings
