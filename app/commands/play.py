"""`paleogym play`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from paleogym.app.commands import serving
from paleogym.app.commands.common import GAME_HELP, GameOptions, err, load_game, out
from paleogym.app.commands.game_files import advising, rules_named
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.record_files import read_records
from paleogym.registry import games
from paleogym.util import checks
from paleogym.util.checks import printable
from paleogym.util.errors import RecordError

_DEFAULTS = "By default champion; in a game without one mcts, or random if it refuses search."
_AGENTS = f"Your opponents in seat order, or one for all seats. {_DEFAULTS} In a game against the clock, easy."
_GAME = f"{GAME_HELP} Without one, the lobby opens."


def play(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help=_GAME)] = None,
    agents: Annotated[list[str] | None, typer.Argument(metavar="[AGENT]...", help=_AGENTS)] = None,
    players: Annotated[
        int | None, typer.Option(help="Seats, yours included.", show_default="one more than the agents, or 4")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Your seat, from 0.", show_default="0")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the dice and the agents' choices.")] = None,
    option: GameOptions = None,
    hint: Annotated[str | None, typer.Option(metavar="AGENT", help=f"Who gives the hints. {_DEFAULTS}")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the games in this file too.")] = None,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")] = None,
    port: serving.Port = None,
    browser: serving.Browser = True,
) -> None:
    """Play against agents or other people in your browser. Every game is kept in your data folder.

    An agent given as file.py:Class or as an SB3 .zip runs code from that file.
    """
    with serving.listen(port) as listener:
        from paleogym.app.browser import library, saving, server
        from paleogym.app.browser.lobby import Lobby
        from paleogym.app.browser.seats import default_agent
        from paleogym.app.browser.table import Table

        if game is None and resume is None:
            if option or any(flag is not None for flag in (players, seat, save)):
                raise ValueError(f"name a game ({', '.join(games())}) to use --players, --seat, --option or --save")
            lobby = Lobby(adviser=hint, seed=None if seed is None else checks.seed(seed))
            serving.serve(server.site(lobby, "lobby"), listener, browser)
            return
        earlier: list[Record] = []
        kept = None
        digest = None
        if resume is None:
            loaded = _new_game(str(game), agents or [], players, option)
            saved, seats, file = None, _seats(loaded, agents or [], seat or 0), _new_file(save)
        elif players is not None or option:
            raise ValueError("a saved game has its own players and options, so leave out --players and --option")
        else:
            digest = saving.digest_of(resume)
            (*earlier, saved), intact = _saved_games(resume, game)
            loaded, seats = saved.game, _saved_seats(saved, agents or [], seat)
            in_library = library.kept_at(resume, saved)
            kept = in_library or library.kept_as(saved)
            if intact and (save is None or (save.exists() and save.samefile(resume))):
                file = None if in_library else resume
            else:
                earlier, file, digest = [], _new_file(save), None
        copy = None if file is None else saving.Copy(file, earlier, follows=True, digest=digest)
        table = Table(loaded, seats, hint or default_agent(loaded), seed, copy, saved, kept, deal=False)
        try:
            serving.serve(server.site(Lobby(table, adviser=hint), "play"), listener, browser)
        finally:
            if table.copy.written:
                out.print(f"Saved to {printable(str(table.copy.path))}", soft_wrap=True)


def _new_game(name: str, agents: list[str], players: int | None, options: list[str] | None) -> Game:
    if players is None and (len(agents) > 1 or len(agents) + 1 in rules_named(name).player_counts):
        players = len(agents) + 1
    return load_game(name, players, options)


def _seats(game: Game, agents: Sequence[str], seat: int) -> list[Any]:
    from paleogym.app.browser.seats import Person, default_opponent

    rivals = game.num_players - 1
    named = list(agents or [default_opponent(game)])
    if len(named) not in (1, rivals):
        raise ValueError(f"with {game.num_players} players, name one agent or {rivals}, not {len(named)}")
    seats: list[Any] = named * (rivals // len(named))
    seats.insert(game.internal.seat(seat), Person())
    return seats


def _saved_games(path: Path, name: str | None) -> tuple[list[Record], bool]:
    """The games of a file, and whether that is all of it, so that saving over it would lose nothing."""
    rules = None if name is None else rules_named(name)  # first, since it may register the saved game
    with advising("give the file.py of your own before --resume"):
        try:
            records, intact = read_records(path), True
        except RecordError as error:
            if not error.records:
                raise
            err.print(f"Warning: {printable(str(error))}. Going on with the game before it.", soft_wrap=True)
            records, intact = error.records, False
    if not records:
        raise ValueError(f"{path} holds no games")
    if rules is not None and rules.name != records[-1].game.name:
        raise ValueError(f"{path} holds a game of {records[-1].game.name}, not of {name}")
    if records[-1].final_state().internal.over:
        raise ValueError(f"the last game in {path} is over; paleogym replay shows it")
    return records, intact


def _saved_seats(record: Record, agents: list[str], seat: int | None) -> list[Any]:
    """As in the record, unless the command line names a seat or opponents."""
    from paleogym.app.browser.seats import default_opponent, is_built_in, person_named, persons_seat

    game, stored = record.game, record.agents or ()
    own = persons_seat(record) if seat is None else game.internal.seat(seat)
    if agents:
        return _seats(game, agents, own)
    rivals = [name for other, name in enumerate(stored) if other != own]
    for name in rivals:
        if not (person_named(name) or is_built_in(name, game)):
            raise ValueError(
                f"the saved game was against {checks.show(name)}, which is not built in. To load it, name the "
                f"opponents yourself: paleogym play {game.name} AGENT... --resume FILE"
            )
    if seat is None and any(map(person_named, stored)):
        return [person_named(name) or name for name in stored]
    return _seats(game, [default_opponent(game) if person_named(name) else name for name in rivals], own)


def _new_file(path: Path | None) -> Path | None:
    """Checked now, so that a game is not played only to find that it cannot be saved."""
    if path is not None and path.exists():
        raise ValueError(f"{path} already exists: --resume it, or --save to another file")
    if path is not None and not path.parent.is_dir():
        raise ValueError(f"cannot save to {path}: there is no folder {path.parent}")
    return path
