"""`paleogym play`."""

import os
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paleogym.app.commands import serving
from paleogym.app.commands.common import GAME_HELP, GameOptions, err, load_game, out, printable
from paleogym.app.commands.game_files import advising, rules_named
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.record_files import read_records
from paleogym.registry import games
from paleogym.util import checks
from paleogym.util.errors import RecordError

if TYPE_CHECKING:
    from paleogym.app.browser.table import Table

DEFAULT_AGENT = "champion"
_DEFAULTS = f"By default {DEFAULT_AGENT}; in a game without one mcts, or random if it refuses search."
_AGENTS = f"Your opponents in seat order, or one for all seats. {_DEFAULTS}"


def play(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help=GAME_HELP)] = None,
    agents: Annotated[list[str] | None, typer.Argument(metavar="[AGENT]...", help=_AGENTS)] = None,
    players: Annotated[
        int | None, typer.Option(help="Seats, yours included.", show_default="one more than the agents, or 4")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Your seat.", show_default="0")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the dice and the agents' choices.")] = None,
    option: GameOptions = None,
    hint: Annotated[str | None, typer.Option(metavar="AGENT", help=f"Who gives the hints. {_DEFAULTS}")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to save.", show_default="GAME-DATE-TIME.jsonl")
    ] = None,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")] = None,
    port: serving.Port = None,
    browser: serving.Browser = True,
) -> None:
    """Play against agents at a table in your browser.

    An agent given as file.py:Class or as an SB3 .zip runs code from that file.
    """
    with serving.listen(port) as listener:
        from paleogym.app.browser.server import table_site

        if resume is None:
            table = _new_table(game, agents or [], players, option, hint, seat or 0, seed, save)
        elif players is not None or option:
            raise ValueError("a saved game has its own players and options, so leave out --players and --option")
        else:
            table = _saved_table(resume, game, agents or [], hint, seat, seed, save)
        table.warm_up()
        try:
            serving.serve(table_site(table), listener, browser)
        finally:
            if table.unsaved and (save is not None or table.file.exists()):
                table.save()
                out.print(f"Saved to {printable(str(table.file))}", soft_wrap=True)


def _new_table(
    name: str | None,
    agents: list[str],
    players: int | None,
    options: list[str] | None,
    adviser: str | None,
    seat: int,
    seed: int | None,
    save: Path | None,
) -> "Table":
    from paleogym.app.browser.table import Table

    if name is None:
        raise ValueError(f"name a game ({', '.join(games())}), or --resume a saved one")
    if players is None and (len(agents) > 1 or len(agents) + 1 in rules_named(name).player_counts):
        players = len(agents) + 1
    game = load_game(name, players, options)
    adviser = _default_agent(game) if adviser is None else adviser
    return Table(game, _opponents(game, agents or [_default_agent(game)]), adviser, seat, seed, _new_file(game, save))


def _saved_table(
    path: Path,
    name: str | None,
    agents: list[str],
    adviser: str | None,
    seat: int | None,
    seed: int | None,
    save: Path | None,
) -> "Table":
    from paleogym.app.browser.scene import persons_seat
    from paleogym.app.browser.table import Table

    rules = None if name is None else rules_named(name)  # first, since it may register the saved game
    with advising("give the file.py of your own before --resume"):
        records, intact = _saved_games(path)
    record = records[-1]
    game = record.game
    if rules is not None and rules.name != game.name:
        raise ValueError(f"{path} holds a game of {game.name}, not of {name}")
    end = record.final_state()
    if end.terminated or end.truncated:
        raise ValueError(f"the last game in {path} is over; paleogym replay shows it")
    seat = persons_seat(record) or 0 if seat is None else game.internal.seat(seat)
    opponents = _opponents(game, agents or _saved_opponents(record, seat))
    adviser = _default_agent(game) if adviser is None else adviser
    if save is not None and save.exists() and save.samefile(path) and intact:
        save = None
    if save is None and intact:
        return Table(game, opponents, adviser, seat, seed, path, records)
    return Table(game, opponents, adviser, seat, seed, _new_file(game, save), [record])


def _saved_games(path: Path) -> tuple[list[Record], bool]:
    """The games of a file, and whether that is all of it, so that saving over it would lose nothing."""
    try:
        records = read_records(path)
    except RecordError as error:
        if not error.records:
            raise
        err.print(f"Warning: {printable(str(error))}. Going on with the game before it.", soft_wrap=True)
        return error.records, False
    if not records:
        raise ValueError(f"{path} holds no games")
    return records, True


def _saved_opponents(record: Record, seat: int) -> list[str]:
    """A file may come from anybody, so the agents that it names are loaded only if they are built in."""
    from paleogym.app.browser.scene import PERSON

    names = [name for other, name in enumerate(record.agents or ()) if other != seat]
    for name in names:
        if not re.fullmatch(r"\w+(:\w+)?", name) or os.path.lexists(name):
            raise ValueError(
                f"the saved game was against {checks.show(name)}, which is not built in. To load it, name the "
                f"opponents yourself: paleogym play {record.game.name} AGENT... --resume FILE"
            )
    default = _default_agent(record.game)
    return [default if name == PERSON else name for name in names] or [default]


def _default_agent(game: Game) -> str:
    from paleogym.agents.champions import weights_of

    try:
        weights_of(game)
    except ValueError:  # none ships
        return "random" if game.internal.rules.why_no_search else "mcts"
    return DEFAULT_AGENT


def _opponents(game: Game, agents: Sequence[str]) -> list[str]:
    rivals = game.num_players - 1
    if len(agents) not in (1, rivals):
        raise ValueError(f"with {game.num_players} players, name one agent or {rivals}, not {len(agents)}")
    return list(agents) * (rivals // len(agents))


def _new_file(game: Game, path: Path | None) -> Path:
    """Checked now, so that a game is not played only to find that it cannot be saved."""
    if path is None:
        return Path(f"{game.name}-{datetime.now():%Y%m%d-%H%M%S}.jsonl")
    if path.exists():
        raise ValueError(f"{path} already exists: --resume it, or --save to another file")
    if not path.parent.is_dir():
        raise ValueError(f"cannot save to {path}: there is no folder {path.parent}")
    return path
