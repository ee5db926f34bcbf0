"""`evaluate`: one standard score, against a frozen pool of opponents on fixed deals."""

import platform
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from math import ceil
from typing import Any, Protocol

import numpy as np

import paleogym.agents
from paleogym.benchmarks.evaluation.pools import DEFAULT_GAMES, benchmark_module, open_deals, pool_of
from paleogym.benchmarks.evaluation.scores import Difference, Evaluation, Exploit, Score, WinRate
from paleogym.benchmarks.intervals import stratified_mean, win_interval
from paleogym.benchmarks.tournament.entrants import isolated_entrants, loaded_agents
from paleogym.benchmarks.tournament.play import check_game, checked_timeouts, progress_bar, tally_of
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import Tournament
from paleogym.benchmarks.tournament.supervision import NO_TIMEOUTS, Timeouts
from paleogym.benchmarks.tournament.text import with_stand_in
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

MAX_AGENTS, MAX_GAMES = 100, 10_000_000
_EXPLOIT_GAMES = 5  # times those against one opponent
_TRAINING, _RESPONSE = -1, -2  # branches of the seed; the opponents have those from 0 up

Entrant = tuple[Any, BatchAgent]  # as given, and as loaded


class Exploiter(Protocol):
    """Makes a response to an agent. `paleogym.training.Exploiter` is one."""

    def respond(self, game: Game, agent: Any, seed: int) -> Any:
        """An agent that does well in one seat against `agent` in the others."""

    def to_dict(self) -> dict[str, Any]:
        """How it trains, as plain JSON."""


def evaluate(
    game: Game,
    agents: Sequence[Any],
    seed: int = 0,
    *,
    games: int | None = None,
    exploit: Exploiter | None = None,
    workers: int | None = None,
    move_timeout: float | None = None,
    trials: int | None = None,
    progress: bool = False,
) -> Any:
    """Score agents on the game's benchmark, as `paleogym evaluate` does.

    Each agent plays the same deals, from every seat, against a table of each opponent in a frozen pool. A game of
    communication has a benchmark of its own instead, which its page describes.

    Args:
        game: From `paleogym.load`.
        agents: Anything that `paleogym.agents.load` takes.
        seed: Fixes the deals and the agents' choices. Published scores use 0.
        games: The games against each opponent, rounded up to whole deals; 400 by default.
        exploit: `paleogym.training.Exploiter(steps)`, to train a response to each agent and rate it.
        workers: The cores to use, by default all. It does not change the result.
        move_timeout: The most seconds that a user's agent may take over a move.
        trials: For a game of communication only: the trials for each figure.
        progress: Draw a progress bar on standard error.

    Returns:
        An `Evaluation`, or the result of the game's own benchmark. Each has `to_dict()`.
    """
    check_game(game)
    listed, seed = checks.items(agents, "agents", 1, MAX_AGENTS), checks.seed(seed)
    progress = checks.boolean(progress, "progress")
    if own := getattr(benchmark_module(game.name), "evaluate", None):
        _refuse(game, games=games, exploit=exploit, workers=workers, move_timeout=move_timeout)
        return _run_own(partial(own, game, listed, seed=seed), trials, progress)
    _refuse(game, trials=trials)
    if exploit is not None and not callable(getattr(exploit, "respond", None)):
        raise ValueError(f"exploit must be a paleogym.training.Exploiter(steps), not {checks.show(exploit)}")
    players, pool = game.num_players, pool_of(game)
    deals = ceil(checks.integer(DEFAULT_GAMES if games is None else games, "games", players + 1, MAX_GAMES) / players)
    workers = None if workers is None else checks.integer(workers, "workers", 1, MAX_THREADS)
    timeouts = checked_timeouts(move_timeout)
    opponents = [(name, paleogym.agents.load(name, game, 0)) for name in pool.opponents]
    total = len(listed) * deals * players * (len(opponents) + _EXPLOIT_GAMES * (exploit is not None))

    with loaded_agents(listed, game, timeouts) as (loaded, _), progress_bar(total, progress) as advance:

        def play(one: Entrant, others: Entrant, deals: int, branch: int) -> Array:
            """The share of each deal's games that the one wins."""
            tournament = one_against_table(game, one, others, deals, branches(seed, branch).item(), timeouts)
            tally = tally_of(tournament, advance, workers=workers)
            return tally.by_deal(tally.shares(), tally.tables == 0) / players

        entrants = list(zip(listed, loaded, strict=True))
        rates = [np.array([play(one, other, deals, n) for n, other in enumerate(opponents)]) for one in entrants]
        exploits = [
            None if exploit is None else _exploit(exploit, game, one, play, deals * _EXPLOIT_GAMES, seed)
            for one in entrants
        ]

    names = [with_stand_in(agent.name, agent.played_by) for agent in loaded]
    usual = Game(type(game.internal.rules), None, game.reward, {})
    pairs = combinations(zip(names, rates, strict=True), 2)
    return Evaluation(
        benchmark={"name": pool.name, "version": pool.version, "opponents": list(pool.opponents)},
        game=game.name,
        version=game.version,
        players=players,
        options=game.options,
        games=deals * players,
        seed=seed,
        standard=game == usual and seed == 0 and deals == ceil(DEFAULT_GAMES / players),
        software={"paleogym": paleogym.__version__, "numpy": np.__version__, "python": platform.python_version()},
        agents=[_score(*each, pool.opponents, players) for each in zip(names, rates, exploits, strict=True)],
        differences=[difference(*one, *other, players) for one, other in pairs],
    )


def _refuse(game: Game, **given: Any) -> None:
    if unused := [name for name, value in given.items() if value is not None]:
        raise ValueError(f"the benchmark of {game.name} does not take {' or '.join(unused)}")


def _run_own(run: Callable[..., Any], trials: int | None, progress: bool) -> Any:
    with progress_bar(100, progress, "percent") as advance:
        shown = [0]

        def report(share: float) -> None:
            shown.append(round(100 * share))
            advance(shown[-1] - shown[-2])

        return run(progress=report, **({} if trials is None else {"trials": trials}))


def one_against_table(
    game: Game, one: Entrant, others: Entrant, deals: int, seed: int, timeouts: Timeouts = NO_TIMEOUTS
) -> Tournament:
    """Entrant 0 takes each seat of each deal in turn, and the others fill the rest."""
    players = game.num_players
    given, loaded = zip(one, *[others] * (players - 1), strict=True)
    isolated = isolated_entrants(given, loaded, timeouts.move is not None)
    seating = Seating(players, players, seed, shared_dice=True)
    return Tournament(game, loaded, seating, deals * players, False, timeouts, isolated, chance=open_deals)


def _win_rate(rates: Array, players: int) -> tuple[float, float, float]:
    """From win rates by opponent and deal."""
    by_opponent = rates.mean(axis=1).repeat(rates.shape[1])
    return float(rates.mean()), *win_interval(rates.ravel() * players, np.full(rates.size, players), by_opponent)


def _score(name: str, rates: Array, exploit: Exploit | None, opponents: Sequence[str], players: int) -> Score:
    each = [WinRate(other, *_win_rate(row[None], players)) for other, row in zip(opponents, rates, strict=True)]
    return Score(name, *_win_rate(rates, players), each, exploit)


def difference(first: str, ones: Array, second: str, others: Array, players: int) -> Difference:
    mean, reach, paired = stratified_mean(ones - others, 1 / players)
    unpaired = sum(stratified_mean(rates, 1 / players)[2] for rates in (ones, others))
    saved = 1 - paired / unpaired if unpaired else None
    return Difference(first, second, mean, max(-1.0, mean - reach), min(1.0, mean + reach), saved)


def _exploit(
    exploiter: Exploiter, game: Game, target: Entrant, play: Callable[..., Array], deals: int, seed: int
) -> Exploit:
    response = exploiter.respond(game, target[0], branches(seed, _TRAINING).item() >> 32)
    rates = play((response, paleogym.agents.load(response, game, 0)), target, deals, _RESPONSE)
    rate, low, high = _win_rate(rates[None], game.num_players)
    fair = 1 / game.num_players
    return Exploit(exploiter.to_dict(), deals * game.num_players, rate, rate - fair, low - fair, high - fair)
