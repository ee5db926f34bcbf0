"""`evaluate`: one standard score, against a frozen pool of opponents."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import accumulate, combinations, pairwise, starmap
from math import ceil
from typing import Any, Protocol

import paleogym.agents
from paleogym.agents.registry import agents_of, resolved
from paleogym.benchmarks.evaluation.deals import Entrant, Played, difference, mean_margin, one_against_table, score
from paleogym.benchmarks.evaluation.header import header_fields
from paleogym.benchmarks.evaluation.learners import checked_learners, learner_difference, learner_of, learner_score
from paleogym.benchmarks.evaluation.pools import DEFAULT_GAMES, pool_of
from paleogym.benchmarks.evaluation.position_sets.rating import error_rates
from paleogym.benchmarks.evaluation.scores import Evaluation, Exploit
from paleogym.benchmarks.evaluation.secrecy import PUBLIC_SEED, dealing_for
from paleogym.benchmarks.tournament.entrants import loaded_agents
from paleogym.benchmarks.tournament.models import Session
from paleogym.benchmarks.tournament.play import check_game, checked_timeouts, play_into, progress_bar
from paleogym.benchmarks.tournament.text import with_stand_in
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

MAX_AGENTS, MAX_GAMES = 100, 10_000_000
_EXPLOIT_GAMES = 5  # times those against one opponent
_TRAINING, _RESPONSE = -1, -2  # branches of the seed; the opponents have those from 0 up


class Exploiter(Protocol):
    """Makes a response to an agent. `paleogym.training.Exploiter` is one."""

    def respond(self, game: Game, agent: Any, seed: int) -> Any:
        """An agent that does well in one seat against `agent` in the others."""

    def to_dict(self) -> dict[str, Any]:
        """How it trains, as plain JSON."""


def evaluate(
    game: Game,
    agents: Sequence[Any] = ("champion",),
    seed: int | None = None,
    *,
    games: int | None = None,
    as_seeds: bool = False,
    positions: bool | str | os.PathLike[str] = False,
    exploit: Exploiter | None = None,
    workers: int | None = None,
    move_timeout: float | None = None,
    trials: int | None = None,
    progress: bool = False,
) -> Any:
    """Score agents on the game's benchmark, as `paleogym evaluate` does.

    Each agent plays from every seat against a table of each opponent in a frozen pool. A game of communication has a
    benchmark of its own instead, which its page describes.

    Args:
        game: From `paleogym.load`.
        agents: Anything that `paleogym.agents.load` takes.
        seed: Fixes the deals and the agents' choices. By default it is 0, but the standard score of an agent that runs
            code of its own has a fresh seed, which the result names.
        games: The games against each opponent, rounded up to whole deals; 400 by default.
        as_seeds: The agents are one learner's runs with different seeds, or a list of such runs for each learner. A
            learner gets one result, with intervals over seeds as well as deals.
        positions: Give each agent's error rate on the test positions of a set, in place of its wins. True means
            the set that ships with the game, and a path names one from `make_positions`.
        exploit: `paleogym.training.Exploiter(steps)`, to train a response to each agent and rate it.
        workers: The cores to use, by default all. It does not change the result.
        move_timeout: The most seconds that a user's agent may take over a move.
        trials: For a game of communication only: the most test words for an age, by default all.
        progress: Draw a progress bar on standard error.

    Returns:
        An `Evaluation`, or `ErrorRates`, or the result of the game's own benchmark. Each has `to_dict()`.
    """
    check_game(game)
    listed = checks.items(agents, "agents", 1, MAX_AGENTS)
    seed = None if seed is None else checks.seed(seed)
    progress = checks.boolean(progress, "progress")
    learners = checked_learners(listed, MAX_AGENTS) if checks.boolean(as_seeds, "as_seeds") else None
    workers = None if workers is None else checks.integer(workers, "workers", 1, MAX_THREADS)
    timeouts = checked_timeouts(move_timeout)
    if positions is not False:
        _refuse("an error rate", games=games, exploit=exploit, trials=trials)
        seed = PUBLIC_SEED if seed is None else seed
        learners = learners or [[agent] for agent in listed]
        return error_rates(game, learners, positions, seed, workers, timeouts, progress)
    title = f"the benchmark of {game.name}"
    if own := resolved(agents_of(game).benchmark):
        _refuse(title, games=games, as_seeds=learners, exploit=exploit, workers=workers, move_timeout=move_timeout)
        return _run_own(partial(own, game, listed, seed=PUBLIC_SEED if seed is None else seed), trials, progress)
    _refuse(title, trials=trials)
    if exploit is not None and not callable(getattr(exploit, "respond", None)):
        raise ValueError(f"exploit must be a paleogym.training.Exploiter(steps), not {checks.show(exploit)}")
    if learners is not None:
        if exploit is not None:
            raise ValueError("exploit trains a response to one agent, so it cannot go with as_seeds")
        listed = [run for runs in learners for run in runs]
    players, pool = game.num_players, pool_of(game)
    deals = ceil(checks.integer(DEFAULT_GAMES if games is None else games, "games", players + 1, MAX_GAMES) / players)
    opponents = [(name, paleogym.agents.load(name, game, 0)) for name in pool.opponents]
    total = len(listed) * deals * players * (len(opponents) + _EXPLOIT_GAMES * (exploit is not None))
    usual = game == Game(type(game.internal.rules), None, game.reward, {}) and deals == ceil(DEFAULT_GAMES / players)

    with ExitStack() as stack:
        loaded, _ = stack.enter_context(loaded_agents(listed, game, timeouts))
        session = stack.enter_context(Session(game, loaded, [pool.name, pool.version, deals, seed]))
        if exploit is None:
            session.announce_calls(deals * players * len(opponents))
        else:  # the agent also holds the response's other seats, as it trains and as it is rated
            seats = deals * players * (len(opponents) + _EXPLOIT_GAMES * (players - 1))
            session.announce_calls(seats, exploit.to_dict().get("steps", 0) * (players - 1))
        advance = stack.enter_context(progress_bar(total, progress))
        dealing = dealing_for(loaded, seed, session.secret_seed, usual)

        def play(one: Entrant, others: Entrant, deals: int, key: Array) -> Played:
            tournament = one_against_table(game, one, others, deals, key.item(), timeouts, dealing.shared_dice)
            tournament, tally = session.enter(tournament)
            play_into(tally, tournament, advance, workers=workers)
            return Played.of(others[1].name, tally)

        entrants = list(zip(listed, loaded, strict=True))
        played = [
            [play(one, other, deals, branches(own_seed, place)) for place, other in enumerate(opponents)]
            for one, own_seed in zip(entrants, dealing.seeds, strict=True)
        ]
        exploits = [
            None if exploit is None else _exploit(exploit, game, one, play, deals * _EXPLOIT_GAMES, own_seed)
            for one, own_seed in zip(entrants, dealing.seeds, strict=True)
        ]

    names = [with_stand_in(agent.name, agent.played_by) for agent in loaded]
    if learners is None:
        scores = list(map(score, names, played, exploits))
        differences = [difference(*pair) for pair in combinations(map(Played.joined, names, played), 2)]
    else:
        spans = starmap(slice, pairwise(accumulate(map(len, learners), initial=0)))
        grouped = [learner_of(names[span], played[span]) for span in spans]
        scores = list(map(learner_score, grouped))
        differences = [learner_difference(*pair) for pair in combinations(grouped, 2)]
    benchmark = {"name": pool.name, "version": pool.version, "opponents": list(pool.opponents)}
    helped = any(each.usage and each.usage["fallbacks"] for each in scores)
    header = header_fields(benchmark, game, dealing.seed, dealing.standard and not (session.second_chance or helped))
    return Evaluation(**header, games=deals * players, agents=scores, differences=differences)


def _refuse(benchmark: str, **given: Any) -> None:
    if unused := [name for name, value in given.items() if value is not None]:
        raise ValueError(f"{benchmark} does not take {' or '.join(unused)}")


def _run_own(run: Callable[..., Any], trials: int | None, progress: bool) -> Any:
    with progress_bar(100, progress, "percent") as advance:
        shown = [0]

        def report(share: float) -> None:
            shown.append(round(100 * share))
            advance(shown[-1] - shown[-2])

        return run(progress=report, **({} if trials is None else {"trials": trials}))


def _exploit(
    exploiter: Exploiter, game: Game, target: Entrant, play: Callable[..., Played], deals: int, seed: int
) -> Exploit:
    response = exploiter.respond(game, target[0], branches(seed, _TRAINING).item() >> 32)
    entrant = response, paleogym.agents.load(response, game, 0)
    played = play(entrant, target, deals, branches(seed, _RESPONSE))
    rate, low, high = played.win_rate()
    fair = 1 / game.num_players
    gain = rate - fair, low - fair, high - fair
    return Exploit(exploiter.to_dict(), deals * game.num_players, rate, *gain, *mean_margin(played.margins))
