"""`arena`: a tournament among any agents, with intervals."""

import numbers
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from paleogym.benchmarks.report import census
from paleogym.benchmarks.tournament.entrants import isolated_entrants, loaded_agents
from paleogym.benchmarks.tournament.models import Session
from paleogym.benchmarks.tournament.outputs import (
    OutputError,
    PathLike,
    checked_paths,
    plot_format,
    write_arena_report,
    write_csv,
    write_outcomes,
    write_plot,
)
from paleogym.benchmarks.tournament.recording import RecordFile
from paleogym.benchmarks.tournament.results import ArenaResult, summarise
from paleogym.benchmarks.tournament.scheduling import play_all
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament
from paleogym.benchmarks.tournament.starts import checked_starts
from paleogym.benchmarks.tournament.supervision import NO_TIMEOUTS, AgentError, Timeouts, timeouts_for
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.benchmarks.workers.ray_session import MAX_RAY_WORKERS, checked_address
from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.files import claimed
from paleogym.util.notices import say_once
from paleogym.util.threads import MAX_THREADS

DEFAULT_GAMES = 1000
MAX_GAMES = 100_000_000
MAX_AGENTS = 1000
MAX_MOVE_TIMEOUT = 1_000_000


def arena(
    game: Game,
    agents: Sequence[Any],
    games: int | None = None,
    seed: int | None = 0,
    *,
    start: Any = None,
    workers: int | None = None,
    move_timeout: float | None = None,
    record: PathLike | None = None,
    csv: PathLike | None = None,
    outcomes: PathLike | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    progress: bool = False,
    ray: str | None = None,
) -> ArenaResult:
    """Play a tournament, in which the agents take turns in each seat of each deal.

    Args:
        game: From `paleogym.load`.
        agents: Anything that `paleogym.agents.load` takes. There may be more or fewer than seats.
        games: The exact number of games. By default it is 1,000, or more if every position of `start` needs that
            to be played from every seat.
        seed: Fixes the deals, the seats and the agents' choices.
        start: Positions to play from: a `State`, what its `to_dict` gave, a list of those, or a JSON file of them.
            Each deal takes the next one, with fresh dice.
        workers: The cores to use, by default all. It does not change the result.
        move_timeout: The most seconds that a user's agent may take over a move. To start, it may take ten times as
            long, or 20 seconds if that is more.
        record: A file for the games, as JSON Lines.
        csv: A file for the table of agents.
        outcomes: A file for `ArenaResult.outcomes`, as CSV.
        plot: A `.png`, `.svg` or `.pdf` file for the win rates, the ratings and the head-to-head matrix.
        report: An HTML file for a report on the game itself, from at most 200,000 games.
        progress: Draw a progress bar on standard error.
        ray: The address of a Ray cluster to play on, or `"local"`. It does not change the result.

    Raises:
        AgentError: A user's agent raised, played illegally, ended its process or overran `move_timeout`. The
            finished games are in `record`, in `outcomes` and in the error's `outcomes`.
        OSError: A file could not be written, as on a full disk. The error's `result` is the finished tournament.
    """
    check_game(game)
    listed = checks.items(agents, "agents", 1, MAX_AGENTS)
    starts = None if start is None else checked_starts(start, game)
    for_every_start = len(starts or ()) * game.num_players
    games = checks.integer(max(DEFAULT_GAMES, for_every_start) if games is None else games, "games", 1, MAX_GAMES)
    if report is not None:
        checks.integer(games, "games, with a report,", 1, census.MAX_GAMES)
    seating = Seating(len(listed), game.num_players, checks.seed(seed))
    if games < seating.fewest_games:
        raise ValueError(
            f"games must be at least {seating.fewest_games} for {len(listed)} agents "
            f"to play at tables of {game.num_players}, not {games}"
        )
    if games < for_every_start:
        say_once(f"it takes {for_every_start} games to play every position from every seat")
    ray = None if ray is None else checked_address(ray)
    if workers is not None:
        workers = checks.integer(workers, "workers", 1, MAX_THREADS if ray in (None, "local") else MAX_RAY_WORKERS)
    timeouts = checked_timeouts(move_timeout)
    progress = checks.boolean(progress, "progress")
    paths = checked_paths(record=record, csv=csv, outcomes=outcomes, plot=plot, report=report)
    records = RecordFile(paths["record"]) if record is not None else None

    with ExitStack() as stack:
        for path in paths.values():
            stack.enter_context(claimed(path))
        entrants, spare = stack.enter_context(loaded_agents(listed, game, timeouts))
        tournament = Tournament(
            game,
            entrants,
            seating,
            games,
            recorded=record is not None,
            timeouts=timeouts,
            isolated=isolated_entrants(listed, entrants, move_timeout is not None),
            starts=starts,
            reported=report is not None,
        )
        positions = [state.key().hex() for state in starts or ()]
        session = stack.enter_context(Session(game, entrants, ["arena", games, seating.seed, positions]))
        session.announce_calls(games * game.num_players / len(entrants))
        tournament, tally = session.enter(tournament)
        try:
            with progress_bar(games, progress) as advance:
                play_into(tally, tournament, advance, records, workers=workers, ray=ray, spare=spare)
        except AgentError as error:
            _keep_finished_games(tally, paths, error)
            raise
        result = summarise(tournament, tally)
        writers: dict[str, Callable[[Path], None]] = {
            "record": lambda path: records.finish() if records else None,
            "csv": partial(write_csv, result),
            "outcomes": partial(write_outcomes, tally),
            "report": partial(write_arena_report, game, tally),
            "plot": lambda path: write_plot(result, path, plot_format(plot or "")),
        }
        _write_all({path: writers[name] for name, path in paths.items()}, result)
    return result


def _keep_finished_games(tally: Tally, paths: dict[str, Path], error: AgentError) -> None:
    """After an agent's failure, give the games that had ended to the error and to the file of outcomes."""
    error.outcomes = tally.outcomes()
    files = [str(paths[name]) for name in ("record", "outcomes") if name in paths]
    if not (files and tally.played.any()):
        return
    try:
        if "outcomes" in paths:
            write_outcomes(tally, paths["outcomes"])
    except OSError as failure:
        error.args = (f"{error}\nThe outcomes could not be saved: {failure}",)
    else:
        error.args = (f"{error}\nThe finished games, {tally.played.sum():,} in all, are in {' and '.join(files)}",)


def check_game(game: Any) -> None:
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")


def play_into(
    tally: Tally,
    tournament: Tournament,
    advance: Callable[[int], None],
    records: RecordFile | None = None,
    **where: Any,
) -> None:
    """Play a tournament. `advance` is told of finished games, and `where` goes to `play_all`."""

    def keep(shard: ShardResult) -> None:
        if tally.played[shard.games.start]:  # a worker whose process is replaced begins its stints again
            return
        if records is not None:
            records.add(shard.games.start, shard.lines)
        tally.add(shard)
        advance(len(shard.games))

    with closing(records) if records else nullcontext():
        try:
            play_all(tournament, keep, **where)
        except AgentError as error:
            raise error.saved() from error.__cause__


def _write_all(writers: dict[Path, Callable[[Path], None]], result: ArenaResult) -> None:
    """One file that fails costs neither the others nor the result."""
    failures = {}
    for path, write in writers.items():
        try:
            write(path)
        except OSError as error:
            failures[path] = error
    if failures:
        reasons = (f"cannot write {path}: {why.strerror or why}" for path, why in failures.items())
        failure = OutputError("; ".join(reasons))
        failure.result, failure.errno = result, next(iter(failures.values())).errno
        raise failure


@contextmanager
def progress_bar(total: int, shown: bool, unit: str = "games") -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    if not (shown and (console.is_terminal or console.is_jupyter)):
        yield lambda count: None
        return
    columns = unit, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda count: bar.advance(task, count)


def checked_timeouts(value: Any) -> Timeouts:
    if value is None:
        return NO_TIMEOUTS
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0.001 <= float(value) <= MAX_MOVE_TIMEOUT:
        raise ValueError(f"move_timeout must be from 0.001 to {MAX_MOVE_TIMEOUT} seconds, not {checks.show(value)}")
    return timeouts_for(float(value))
