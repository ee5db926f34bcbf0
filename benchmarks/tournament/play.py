"""`arena`: a tournament among any agents, with intervals."""

import numbers
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from paleogym.benchmarks.tournament import report
from paleogym.benchmarks.tournament.recording import RecordFile
from paleogym.benchmarks.tournament.results import ArenaResult, Tally
from paleogym.benchmarks.tournament.scheduling import isolated_entrants, loaded_agents, play_all
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament
from paleogym.benchmarks.tournament.supervision import AgentError
from paleogym.benchmarks.workers.ray_session import MAX_RAY_WORKERS, checked_address
from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

MAX_GAMES = 100_000_000
MAX_AGENTS = 1000
MAX_MOVE_TIMEOUT = 1_000_000

PathLike = str | os.PathLike[str]


def arena(
    game: Game,
    agents: Sequence[Any],
    games: int = 1000,
    seed: int | None = 0,
    *,
    workers: int | None = None,
    move_timeout: float | None = None,
    record: PathLike | None = None,
    csv: PathLike | None = None,
    plot: PathLike | None = None,
    progress: bool = False,
    ray: str | None = None,
) -> ArenaResult:
    """Play so many games among the agents, rotating their seats over shared deals.

    An agent is anything that `paleogym.agents.load` takes. `workers` defaults to all cores, and does not
    change the result. `record`, `csv` and `plot` are files to write. A user's agent that raises, plays
    illegally or thinks for more than `move_timeout` seconds raises AgentError. `ray` is a cluster's address, or
    `local`, and does not change the result either.
    """
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")
    listed = checks.items(agents, "agents", 1, MAX_AGENTS)
    games = checks.integer(games, "games", 1, MAX_GAMES)
    seating = Seating(len(listed), game.num_players, checks.seed(seed))
    if games < seating.fewest_games:
        raise ValueError(
            f"games must be at least {seating.fewest_games} for {len(listed)} agents "
            f"to play at tables of {game.num_players}, not {games}"
        )
    ray = None if ray is None else checked_address(ray)
    if workers is not None:
        workers = checks.integer(workers, "workers", 1, MAX_THREADS if ray in (None, "local") else MAX_RAY_WORKERS)
    move_timeout = _seconds(move_timeout)
    progress = checks.boolean(progress, "progress")
    paths = _outputs(record=record, csv=csv, plot=plot)
    plot_format = None if plot is None else _plot_format(Path(plot))
    with loaded_agents(listed, game) as (entrants, spare):
        isolated = isolated_entrants(listed, entrants, move_timeout is not None)
        tournament = Tournament(game, entrants, seating, games, record is not None, move_timeout, isolated)
        play = partial(play_all, tournament, workers=workers, ray=ray, spare=spare)
        result = _tally(tournament, play, paths.get("record"), progress).result()
    if csv is not None:
        report.write_csv(result, paths["csv"])
    if plot_format is not None:
        report.write_plot(result, paths["plot"], plot_format)
    return result


def _tally(tournament: Tournament, play: Callable[..., None], record: Path | None, progress: bool) -> Tally:
    tally = Tally(tournament)
    records = None if record is None else RecordFile(record)
    with _progress_bar(tournament.games, progress) as advance:

        def keep(shard: ShardResult) -> None:
            if records is not None:
                records.add(shard.games.start, shard.lines)
            tally.add(shard)
            advance(len(shard.games))

        try:
            play(keep)
        except AgentError as error:
            raise error.saved() from error.__cause__
        finally:
            if records is not None:
                records.close()
    if records is not None:
        records.sort()
    return tally


@contextmanager
def _progress_bar(games: int, shown: bool) -> Iterator[Callable[[int], None]]:
    console = Console(stderr=True)
    columns = "games", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    hidden = not (shown and (console.is_terminal or console.is_jupyter))
    if hidden:
        yield lambda count: None
        return
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=games)
        yield lambda count: bar.advance(task, count)


def _seconds(value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0.001 <= float(value) <= MAX_MOVE_TIMEOUT:
        raise ValueError(f"move_timeout must be from 0.001 to {MAX_MOVE_TIMEOUT} seconds, not {checks.show(value)}")
    return float(value)


def _plot_format(path: Path) -> str:
    if (suffix := path.suffix[1:].lower()) not in report.PLOT_FORMATS:
        endings = ", ".join(f".{name}" for name in report.PLOT_FORMATS)
        raise ValueError(f"the name of the plot must end in one of {endings}, unlike {checks.show(path.name)}")
    return suffix


def _outputs(**given: PathLike | None) -> dict[str, Path]:
    """The files to write, each known to be writable now rather than after the games."""
    paths: dict[str, Path] = {}
    for name, value in given.items():
        if value is None:
            continue
        if not isinstance(value, str | os.PathLike):
            raise ValueError(f"{name} must be the path of a file, not {checks.show(value)}")
        path = Path(os.path.realpath(os.path.expanduser(value)))
        if reason := _why_unwritable(path) or ("another output goes there" if path in paths.values() else None):
            raise ValueError(f"cannot write the {name} to {os.fspath(value)!r}: {reason}")
        paths[name] = path
    return paths


def _why_unwritable(path: Path) -> str | None:
    try:
        if not path.parent.is_dir():
            return f"there is no folder {path.parent}"
        if path.exists() and not path.is_file():
            return "it is a folder" if path.is_dir() else "it is not a regular file"
        if path.exists() and not os.access(path, os.W_OK):
            return "it is read-only"
        # Named like the draft that will be written, which may be too long where the name itself is not.
        with tempfile.NamedTemporaryFile(prefix=f".{path.name}.", suffix=".tmp", dir=path.parent):
            return None
    except OSError as error:
        return error.strerror
