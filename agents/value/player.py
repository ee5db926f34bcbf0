"""The agent of the value network. It tries each legal action, and plays the one whose afterstate it values most."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from paleogym.agents import judges
from paleogym.agents.compiled import CompiledPolicyAgent, assess, choose
from paleogym.agents.guides import Guide, return_of
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.softmax import softmax_of_legal, uniform
from paleogym.agents.value.afterstates import (
    Afterstates,
    Objective,
    add_estimate,
    best_of,
    imagine,
    list_afterstates,
    new_afterstates,
    to_chances,
    write_known,
)
from paleogym.agents.value.layout import Layout, Sizes
from paleogym.agents.value.network import Network, evaluate, new_network
from paleogym.core.chance import Stream, branch, random_word
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array
from paleogym.util import checks

NETWORK = "value"
POLICY_TEMPERATURE = 0.02  # the value that one logit of `policy` stands for
MOVE_COST = 30.0
ROLLOUT_DEPTH = 24  # decisions, each of which costs a simulation as much as a move
MOST_WIDTH = 4096
MOST_DEPTH = 64
STREAM = Stream.dtype


class Player(NamedTuple):
    network: Network
    objective: Objective
    afterstates: Afterstates


@kernel
def weigh_actions(player: Player, slot: Slot, config: Config) -> int:
    """Fill the worths of the afterstates, and return their number."""
    afterstates = player.afterstates
    count = list_afterstates(player.objective, slot, config, afterstates)
    evaluate(player.network, config, afterstates.observations[:count], afterstates.outputs)
    for rank in range(count):
        add_estimate(afterstates.outputs[rank], config.players, afterstates.worths[rank])
    return count


@kernel
def _choose(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    worths = player.afterstates.worths
    count = weigh_actions(player, imagine(slot, config, stream, player.afterstates), config)
    return int(worths[best_of(worths, count)].action)


@kernel
def _draw(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    """An action of the policy, by Gumbel noise that is keyed by the action, so that lines in one world draw alike."""
    worths = player.afterstates.worths
    key = random_word(stream)
    noise = scratch(STREAM)
    noise.state = key
    count = weigh_actions(player, imagine(slot, config, noise, player.afterstates), config)
    for worth in worths[:count]:
        noise.state = branch(key, worth.action)
        worth.values[0] -= POLICY_TEMPERATURE * math.log(-math.log(uniform(noise)))
    return int(worths[best_of(worths, count)].action)


@kernel(inline=True)
def _write_logits(worths: Array, logits: Array) -> None:
    for worth in worths:
        logits[worth.action] = worth.values[0] / POLICY_TEMPERATURE


@kernel(inline=True)
def _write_chances(worths: Array, slot: Slot, config: Config, chances: Array) -> None:
    """By seat, after the best action."""
    best = worths[best_of(worths, len(worths))]
    to_chances(config.players, best)
    for place in range(config.players):
        chances[(slot.player + place) % config.players] = best.chances[place]


@kernel
def _assess(player: Player, slot: Slot, config: Config, stream: Stream, probabilities: Array, chances: Array) -> None:
    count = weigh_actions(player, imagine(slot, config, stream, player.afterstates), config)
    _write_logits(player.afterstates.worths[:count], probabilities)
    softmax_of_legal(slot.legal, probabilities, 1.0, probabilities)
    _write_chances(player.afterstates.worths[:count], slot, config, chances)


@kernel
def _priors(player: Player, slot: Slot, config: Config, logits: Array) -> None:
    _write_logits(player.afterstates.worths[: weigh_actions(player, slot, config)], logits)


@kernel
def _values(player: Player, slot: Slot, config: Config, values: Array) -> None:
    _write_chances(player.afterstates.worths[: weigh_actions(player, slot, config)], slot, config, values)
    for seat in range(config.players):
        values[seat] = return_of(values[seat], config)


@kernel
def _judge(player: Player, slot: Slot, config: Config, mover: int, chances: Array) -> None:
    """The network knows only afterstates, so it looks one move ahead."""
    worths = player.afterstates.worths
    if slot.status == PLAYING:
        _write_chances(worths[: weigh_actions(player, slot, config)], slot, config, chances)
        return
    write_known(player.objective, slot, config, 0, worths[0])
    for seat in range(config.players):
        chances[seat] = worths[0].chances[seat]


@kernel(inline=True)
def _keeps_nothing(player: Player) -> None:
    return


class ValueAgent(CompiledPolicyAgent):
    """Its params are a `Player`."""

    assesses_chances = True

    def _connect(self) -> None:
        choose.implement(self.params, _choose)
        assess.implement(self.params, _assess)

    def guide(self) -> Guide:
        """A leaf next to the root would only repeat the priors, so the network plays on.

        It draws those moves: until dice fall, the best ones would lead every simulation to one leaf and its error.
        """
        return Guide(
            priors=_priors,
            values=_values,
            rollout=_draw,
            rollout_depth=ROLLOUT_DEPTH,
            expand_after=128,
            stops_early=True,
            prior_weight=0.005,
        )

    def judge(self) -> judges.Judge:
        judges.judge.implement(self.params, _judge)
        judges.forget.implement(self.params, _keeps_nothing)
        return judges.Judge(self.params, MOVE_COST, measures_luck=False)


def checked_sizes(settings: Mapping[str, object]) -> Sizes:
    """From a run's settings."""
    *names, depth = Sizes._fields
    widths = [checks.integer(settings.get(name), f"the setting {name}", LANES, MOST_WIDTH) for name in names]
    for name, width in zip(names, widths, strict=True):
        if width % LANES:
            raise ValueError(f"the setting {name} must be a multiple of {LANES}, not {width}")
    return Sizes._make([*widths, checks.integer(settings.get(depth), f"the setting {depth}", 1, MOST_DEPTH)])


def stored_inputs(checkpoint: Checkpoint, game: Game) -> dict[str, Array]:
    """The tensors that say how the network reads each float of an observation."""
    return checked_tensors(checkpoint, dict.fromkeys(("in_context", "reference", "scale"), (game.encoded_size,)))


def load_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> ValueAgent:
    """The agent of a checkpoint."""
    tensors = stored_inputs(checkpoint, game)
    layout = Layout(game, tensors["in_context"], checked_sizes(checkpoint.header["training"]["settings"]))
    shapes = {name: shape.array for name, shape in layout.shapes.items()}
    tensors |= checked_tensors(checkpoint, {**shapes, "spread": (1,), "win_weight": (1,)})
    objective = Objective(tensors["spread"].item(), tensors["win_weight"].item())
    if objective.spread <= 0:
        raise ValueError(f"the network in {checkpoint.path} has a spread that is not above 0")
    return ValueAgent(name, game, seed, Player(new_network(game, layout, tensors), objective, new_afterstates(game)))
