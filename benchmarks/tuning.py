"""Tunes the weights of any game's heuristic by play: `python -m paleogym.benchmarks.tuning GAME`."""

import argparse
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from paleogym.agents import heuristics
from paleogym.agents.heuristics import HeuristicAgent, choose_best_rated
from paleogym.core.batch import Batch
from paleogym.core.chance import below
from paleogym.core.engine import NOBODY, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import copy_into
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.registry import load
from paleogym.util import checks

# Rewards are measured in their own standard deviations.
FIRST_NOISE, MOST_NOISE = 0.2, 1.5  # how far a weight is shaken, as a share of its size
LEAST_SIZE = 0.05  # added to that size, so that a weight can leave 0
SHAKE_COST = 0.005  # each weight's noise adapts until shaking it loses this much reward ...
ADAPTATION = 6.0  # ... at this rate
STEP = 15.0  # the first step, in shakes for each unit of reward that a shake gains
SCORE_SHARE = 0.5  # of the reward; the rest is winning, which alone is a noisier guide
SAMPLES_A_GAME = 4  # positions kept for fitting `prospects`
MAX_GAMES = 100_000


@kernel
def _play_tables(candidates: Array, slots: Array, configs: Array, lanes: Array, samples: Array) -> None:
    """Finish each game with a params for each seat, keeping a fair sample of the starts of its stages."""
    config = configs[0]
    for row in range(len(slots)):
        slot, stream, stages = slots[row], lanes[row].action_stream, 0
        stage = -1
        while slot.player != NOBODY:
            now = heuristics.stage(slot.position, config, slot.player)
            if now != stage:
                stage, stages = now, stages + 1
                for sample in range(samples.shape[1]):
                    if below(stream, stages) == 0:
                        copy_into(samples[row, sample], slot)
            seat = slot.player
            play(slot, config, choose_best_rated(candidates[row][seat : seat + 1], slot, config, stream))


@kernel
def _judge(params: Array, slots: Array, configs: Array, logits: Array) -> None:
    for row in range(len(slots)):
        heuristics.prospects(slots[row].position, configs[0], params[0].weights, logits[row])


@kernel
def _rate(params: Array, slots: Array, configs: Array, ratings: Array) -> None:
    for row in range(len(slots)):
        slot = slots[row]
        if slot.player != NOBODY:
            heuristics.rate(slot.position, configs[0], params[0].weights, slot.player, slot.legal, ratings[row])


def _weights_of(agent: HeuristicAgent) -> dict[str, float]:
    weights = agent.params["weights"]
    return {name: weights[name].item() for name in weights.dtype.names}


def _values_of(agent: HeuristicAgent, names: Sequence[str]) -> Array:
    weights = _weights_of(agent)
    return np.array([weights[checks.choice(name, "weight", weights)] for name in names])


def _play(game: Game, candidates: Array, rng: np.random.Generator, samples: int = 0) -> tuple[Batch, Array]:
    batch = game.batch(len(candidates), int(rng.integers(1 << 62)), autoreset=False)
    kept = np.zeros((len(candidates), samples), batch.internal.slots.dtype)
    _play_tables(candidates, batch.internal.slots, game.internal.configs, batch.internal.lanes, kept)
    return batch, kept


def _seated(agent: HeuristicAgent, games: int) -> Array:
    return np.tile(agent.params, (games, agent.game.num_players))


def _win_shares(won: Array) -> Array:
    return won / np.maximum(won.sum(axis=1, keepdims=True), 1)


def playing_weights(game: Game, seed: int = 0) -> list[str]:
    """The weights that change some rating in a sample of games. The others serve only `prospects`."""
    agent, batch, seen = HeuristicAgent(game, seed), game.batch(64, seed, autoreset=False), []
    while (playing := batch.internal.slots["player"] != NOBODY).any():
        seen.append(batch.internal.slots[playing])
        batch.internal.play(agent.act_batch(batch), playing)
    slots = np.concatenate(seen, dtype=batch.internal.slots.dtype)

    def ratings(changes: Mapping[str, float]) -> Array:
        out = np.zeros((len(slots), game.num_actions))
        _rate(HeuristicAgent(game, seed, changes=changes).params, slots, game.internal.configs, out)
        return out

    usual = ratings({})
    return [
        name for name, value in _weights_of(agent).items() if (ratings({name: value + abs(value) + 1}) != usual).any()
    ]


def tune_play(
    game: Game,
    names: Sequence[str],
    *,
    style: str | None = None,
    start: Mapping[str, float] | None = None,
    steps: int = 100,
    games: int = 4000,
    seed: int = 0,
    report: Callable[[str], None] = lambda line: None,
) -> dict[str, float]:
    """An evolution strategy: each seat of each game shakes the weights, and they move towards what won.

    The plain heuristic plays itself. A style takes one seat, against the plain heuristic.
    """
    steps, games = checks.integer(steps, "steps", 1, 1 << 20), checks.integer(games, "games", 2, MAX_GAMES)
    rng = np.random.default_rng(checks.seed(seed))
    learner = HeuristicAgent(game, seed, style, start)
    values = _values_of(learner, names)
    size = np.abs(values) + LEAST_SIZE
    noise = FIRST_NOISE * size
    learns = np.ones((games, game.num_players), np.bool_)
    if style is not None:
        learns = np.arange(games)[:, None] % game.num_players == np.arange(game.num_players)
    candidates = _seated(HeuristicAgent(game, seed), games)
    candidates[learns] = learner.params
    for step in range(steps):
        shakes = rng.standard_normal((learns.sum(), len(names)))
        for name, column in zip(names, (values + noise * shakes).T, strict=True):
            candidates["weights"][name][learns] = column
        scores, won = _play(game, candidates, rng)[0].internal.results()
        wins, leads = _win_shares(won)[learns], (scores - scores.mean(axis=1, keepdims=True))[learns]
        reward = (1 - SCORE_SHARE) * _standardised(wins) + SCORE_SHARE * _standardised(leads)
        slope, curvature = reward @ shakes / len(reward), reward @ shakes**2 / len(reward)
        values += STEP * (1 - step / steps) * noise * slope
        noise = np.minimum(noise * np.exp(ADAPTATION * (curvature / 2 + SHAKE_COST)), MOST_NOISE * size)
        report(f"step {step + 1}: mean score {scores[learns].mean():.1f}, wins {wins.mean():.1%}")
    return dict(zip(names, values.tolist(), strict=True))


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / (values.std() or 1)


def fit_prospects(
    game: Game,
    names: Sequence[str],
    *,
    start: Mapping[str, float] | None = None,
    steps: int = 100,
    games: int = 4000,
    seed: int = 0,
    report: Callable[[str], None] = lambda line: None,
) -> dict[str, float]:
    """The weights under which `prospects` finds the winners of the heuristic's own games likeliest."""
    steps, games = checks.integer(steps, "steps", 1, 1 << 20), checks.integer(games, "games", 2, MAX_GAMES)
    agent = HeuristicAgent(game, seed, changes=start)
    batch, samples = _play(game, _seated(agent, games), np.random.default_rng(checks.seed(seed)), SAMPLES_A_GAME)
    wins = _win_shares(batch.internal.results()[1]).repeat(SAMPLES_A_GAME, axis=0)
    first = _values_of(agent, names)
    scale, logits = np.abs(first) + LEAST_SIZE, np.zeros(wins.shape)

    def log_loss(moved: Array) -> float:
        for name, value in zip(names, first + scale * moved, strict=True):
            agent.params["weights"][name] = value
        _judge(agent.params, samples.ravel(), game.internal.configs, logits)
        return float(-(wins * log_softmax(logits, axis=1)).sum(axis=1).mean())

    unmoved = np.zeros(len(names))
    best = minimize(log_loss, unmoved, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-6})
    report(
        f"log loss {log_loss(unmoved):.4f} before, {best.fun:.4f} after; a blind guess has {np.log(wins.shape[1]):.4f}"
    )
    return dict(zip(names, (first + scale * best.x).tolist(), strict=True))


def _tunable(game: Game, style: str | None, prospects: bool, only: Collection[str], held: Collection[str]) -> list[str]:
    every = _weights_of(HeuristicAgent(game, 0, style))
    held = [checks.choice(name, "weight", every) for name in held]
    if only:
        names = [checks.choice(name, "weight", every) for name in only]
    elif style is None:
        playing = playing_weights(game)
        names = [name for name in every if (name in playing) != prospects]
    else:
        heuristic = heuristics.heuristic_of(game)
        assert heuristic is not None
        names = list(heuristic.styles[checks.choice(style, "style", heuristic.styles)])
    names = [name for name in names if name not in held]
    if not names:
        raise ValueError("no weight is left to tune")
    return names


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m paleogym.benchmarks.tuning", description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--players", type=int)
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--style", help="tune the weights that this style changes")
    goal.add_argument("--prospects", action="store_true", help="fit the weights that only search uses")
    parser.add_argument("--only", nargs="+", default=[], metavar="WEIGHT", help="tune just these")
    parser.add_argument("--hold", nargs="+", default=[], metavar="WEIGHT", help="leave these as they are")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--games", type=int, default=4000, help="for each step; with --prospects, in all")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args(arguments)
    settings = {"steps": given.steps, "games": given.games, "seed": given.seed, "report": print}
    try:
        game = load(given.game, players=given.players)
        names = _tunable(game, given.style, given.prospects, given.only, given.hold)
        if given.prospects:
            tuned = fit_prospects(game, names, **settings)
        else:
            tuned = tune_play(game, names, style=given.style, **settings)
    except ValueError as error:
        parser.error(str(error))
    for name, value in tuned.items():
        print(f"{name} = {value:.3g}")


if __name__ == "__main__":
    main()
