"""`make_positions`: the long work behind a set, shared among workers and kept as it is done."""

import json
from collections.abc import Mapping
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from paleogym.agents.playouts.playing import TO_THE_END, Playouts, playout_agent
from paleogym.agents.registry import agents_of, registered_as
from paleogym.benchmarks.evaluation.position_sets import files
from paleogym.benchmarks.evaluation.position_sets.finding import Finder, Place
from paleogym.benchmarks.tournament.outputs import PathLike, checked_paths
from paleogym.benchmarks.tournament.play import check_game, progress_bar
from paleogym.benchmarks.workers.executor import ThreadExecutor
from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.files import atomic_write, claimed
from paleogym.util.notices import say_once
from paleogym.util.threads import MAX_THREADS, usable_cores

MAX_PLAYOUTS = 100_000
MAX_HORIZON = 1_000_000
Entries = dict[Place, Mapping[str, Any]]


def make_positions(
    game: Game,
    file: PathLike,
    *,
    test: int = 1000,
    train: int = 20_000,
    playouts: int = 128,
    train_playouts: int = 8,
    horizon: int = 30,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> None:
    """Make a set of positions in which every legal move has a worth, as `paleogym positions` does.

    Finished positions are kept in `FILE.unfinished`, so after an interruption the same call goes on from there.

    Args:
        game: From `paleogym.load`.
        file: The set to write, such as `"positions.jsonl.xz"`. It must not exist.
        test: The positions for `evaluate`. Each is from a game of its own.
        train: The positions for training, from other games. Any that is also a test position is left out.
        playouts: The playouts behind the worth of each move of a test position, rounded down to an even number.
        train_playouts: The same for a training position.
        horizon: The moves after which a playout stops, and takes the champion's estimate. Without a champion
            that is a `td` network or has one as its advisor, playouts go to the end of the game.
        seed: Fixes the games and the playouts.
        workers: The cores to use, by default all. It does not change the result.
        progress: Draw a progress bar on standard error.
    """
    check_game(game)
    files.check_ratable(game)
    sizes = {
        "test": checks.integer(test, "test", 0, files.MAX_POSITIONS),
        "train": checks.integer(train, "train", 0, files.MAX_POSITIONS),
    }
    places = [Place(split, number) for split, size in sizes.items() for number in range(size)]
    if not places:
        raise ValueError("test and train are both 0, so the set would be empty")
    counts = {
        "test": checks.integer(playouts, "playouts", 2, MAX_PLAYOUTS) // 2 * 2,
        "train": checks.integer(train_playouts, "train_playouts", 2, MAX_PLAYOUTS) // 2 * 2,
    }
    horizon = checks.integer(horizon, "horizon", 0, MAX_HORIZON)
    seed = checks.integer(seed, "seed", 0, checks.MAX_SEED)
    workers = usable_cores() if workers is None else checks.integer(workers, "workers", 1, MAX_THREADS)
    progress = checks.boolean(progress, "progress")
    path = checked_paths(positions=files.checked_file(file))["positions"]
    journal = path.with_name(f"{path.name}.unfinished")

    player = Playouts(playout_agent(game), threads=1)
    name = _lasting_name(player.name, game)
    labels = {"agent": name, "horizon": horizon if player.judges else None, "playouts": counts, "seed": seed}
    header = {
        "format": files.SET_FORMAT,
        **game.internal.header(),
        "labels": labels,
        "paleogym": metadata.version("paleogym"),
    }
    with claimed(path):
        if path.exists():
            raise ValueError(f"{path} already exists: name another file, or remove it")
        entries = _resume(journal, header)
        left = [place for place in places if place not in entries]
        if len(left) < len(places):
            say_once(f"going on from the {len(places) - len(left):,} positions in {journal}")
        finder = partial(Finder, game, seed, counts, horizon if player.judges else TO_THE_END)
        with (
            ThreadExecutor(finder, max(min(workers, len(left)), 1)) as executor,
            journal.open("ab") as kept,
            progress_bar(len(left), progress, "positions") as advance,
        ):
            for place, entry in executor.results([each] for each in left):
                kept.write(files.as_line({"number": place.number, **entry}))
                kept.flush()
                entries[place] = entry
                advance(1)
        files.write_set(path, header, _without_leaks([entries[place] for place in places]))
        journal.unlink()


def _lasting_name(name: str, game: Game) -> str:
    """`champion` is another network in a later release, but the name with its version never is."""
    others = (other for other in agents_of(game).named if other not in (name, "champion"))
    return next((other for other in others if registered_as(game, other) == registered_as(game, name)), name)


def _resume(journal: Path, header: Mapping[str, Any]) -> Entries:
    """What an interrupted run has finished. Afterwards the journal exists, and ends with a whole line."""
    if not journal.exists():
        with atomic_write(journal) as file:
            file.write(files.as_line(header))
    lines = journal.read_bytes().split(b"\n")
    cut_off = lines.pop()  # by a kill
    entries: Entries = {}
    try:
        begun = json.loads(lines[0])
        for entry in map(json.loads, lines[1:]):
            number = checks.integer(entry.pop("number"), "a position's number", 0, files.MAX_POSITIONS)
            entries[Place(entry["split"], number)] = files.checked_entry(entry)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{journal} is damaged ({error}): remove it to begin again") from None
    if begun != (wanted := json.loads(files.as_line(header))):
        there, here = checks.first_difference(begun, wanted)
        raise ValueError(f"{journal} was begun with {there}, not {here}: give the same settings, or remove it")
    with journal.open("r+b") as file:
        file.truncate(journal.stat().st_size - len(cut_off))
    return entries


def _without_leaks(entries: list[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Separate games can reach the same position, above all in a small game."""
    tested = {files.as_line(entry["position"]) for entry in entries if entry["split"] == "test"}
    kept = [entry for entry in entries if entry["split"] == "test" or files.as_line(entry["position"]) not in tested]
    if len(kept) < len(entries):
        say_once(f"{len(entries) - len(kept):,} training positions are left out, since they are test positions too")
    return kept
