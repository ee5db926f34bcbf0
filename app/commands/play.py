"""`paleogym play`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from paleogym.app.commands import serving
from paleogym.app.commands.common import GAME_HELP, GameOptions, err, load_game, out
from paleogym.app.commands.game_files import advising, rules_named, state_of_position
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.record_files import read_records
from paleogym.registry import games
from paleogym.util import checks
from paleogym.util.checks import printable
from paleogym.util.errors import RecordError

if TYPE_CHECKING:
    from paleogym.app.browser.library import Kept
    from paleogym.app.browser.saving import Copy

_HEAD_BYTES = 1 << 20
_DEFAULTS = "By default champion; in a game without one mcts, or random if it refuses search."
_AGENTS = (
    f"Your opponents in seat order, or one for all seats. {_DEFAULTS} In a game against the clock, easy. "
    "With --follow, the other players' names."
)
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
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on from a saved game or a position.")] = None,
    follow: Annotated[
        bool, typer.Option("--follow", help="Enter the moves, dice and cards of a game on a real table.")
    ] = False,
    port: serving.Port = None,
    browser: serving.Browser = True,
) -> None:
    """Play against agents or other people in your browser. Every game is kept in your data folder.

    An agent given as file.py:Class or as an SB3 .zip runs code from that file.
    """
    with serving.listen(port) as listener:
        from paleogym.app.browser import server
        from paleogym.app.browser.followable import check_followable
        from paleogym.app.browser.followed_table import FollowedTable
        from paleogym.app.browser.lobby import Lobby
        from paleogym.app.browser.seats import default_agent, is_followed
        from paleogym.app.browser.table import Table

        if game is None and resume is None:
            if option or any(flag is not None for flag in (players, seat, save)):
                raise ValueError(f"name a game ({', '.join(games())}) to use --players, --seat, --option or --save")
            lobby = Lobby(adviser=hint, seed=None if seed is None else checks.seed(seed))
            serving.serve(server.site(lobby, "follow" if follow else "lobby"), listener, browser)
            return
        named = agents or []
        file = None
        if resume is None:
            saved = Record(_new_game(str(game), named, players, option), None, ())
        elif players is not None or option:
            raise ValueError("a saved game has its own players and options, so leave out --players and --option")
        else:
            file = _read(resume, game)
            saved = file.records[-1]
        if is_followed(saved) and named and not follow:
            raise ValueError("agents cannot take over a followed game. To rename its players, add --follow")
        table: Table | FollowedTable
        if follow or is_followed(saved):
            check_followable(saved.game)
            followed = replace(saved, agents=_followed_seats(saved, named, seat))
            copy, kept = _files(saved if is_followed(saved) else followed, file, save)  # new names make no new game
            table = FollowedTable(followed, hint or default_agent(saved.game), seed, copy, kept)
        else:
            seats = _saved_seats(saved, named, seat)
            copy, kept = _files(saved, file, save)
            table = Table(saved.game, seats, hint or default_agent(saved.game), seed, copy, saved, kept, deal=False)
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


def _followed_seats(record: Record, rivals: list[str], seat: int | None) -> tuple[str, ...]:
    """As in the record, unless the command line names a seat or the other players."""
    from paleogym.app.browser.seats import followed_seats, is_followed, persons_seat

    game = record.game
    own = persons_seat(record) if seat is None else game.internal.seat(seat)
    if record.agents and is_followed(record):
        if own != persons_seat(record):
            raise ValueError(f"this game was followed from seat {persons_seat(record)}, so leave out --seat")
        if not rivals:
            return record.agents
    others = game.num_players - 1
    if len(rivals) not in (0, others):
        raise ValueError(f"with {game.num_players} players, name all {others} others or none, not {len(rivals)}")
    return followed_seats(rivals or [""] * others, own)


class _SavedFile(NamedTuple):
    path: Path
    digest: bytes | None  # before it was read
    records: list[Record]
    intact: bool  # whether the records are all of it, so that saving over it would lose nothing


def _files(saved: Record, resumed: _SavedFile | None, save: Path | None) -> "tuple[Copy | None, Kept | None]":
    """The user's own file and the library's, in which the game goes on. With None, the table makes a new one."""
    from paleogym.app.browser import library
    from paleogym.app.browser.saving import Copy

    in_library = None
    kept = None
    if resumed is not None and resumed.records[-1] == saved:
        in_library = library.kept_at(resumed.path, saved)
        kept = in_library or library.kept_as(saved)
        if resumed.intact and (save is None or (save.exists() and save.samefile(resumed.path))):
            own = Copy(resumed.path, resumed.records[:-1], follows=True, digest=resumed.digest)
            return None if in_library else own, kept
    return None if save is None else Copy(_new_file(save), follows=True), kept


def _read(path: Path, name: str | None) -> _SavedFile:
    """A file of records or of positions, of which the last is played on."""
    from paleogym.app.browser.saving import digest_of

    rules = None if name is None else rules_named(name)  # first, since it may register the saved game
    digest = digest_of(path)
    with advising("give the file.py of your own before --resume"):
        records, intact = ([_position_in(path)], False) if _holds_positions(path) else _records_in(path)
    if not records:
        raise ValueError(f"{path} holds no games")
    if rules is not None and rules.name != records[-1].game.name:
        raise ValueError(f"{path} holds a game of {records[-1].game.name}, not of {name}")
    if records[-1].final_state().internal.over:
        raise ValueError(f"the last game in {path} is over; paleogym replay shows it")
    return _SavedFile(path, digest, records, intact)


def _holds_positions(path: Path) -> bool:
    """Told by its keys and not by parsing, so that a damaged file gets the message of its own kind."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    text = head.decode(json.detect_encoding(head), errors="replace")
    return '"dice"' in text and '"reward"' not in text


def _position_in(path: Path) -> Record:
    from paleogym.benchmarks.tournament.starts import read_positions

    position = read_positions(path)[-1]
    try:
        state = state_of_position(position)
    except ValueError as error:
        raise ValueError(f"{path} holds no sound position: {error}") from None
    return Record(state.game, state.to_dict(), ())


def _records_in(path: Path) -> tuple[list[Record], bool]:
    try:
        return read_records(path), True
    except RecordError as error:
        if not error.records:
            raise
        err.print(f"Warning: {printable(str(error))}. Going on with the game before it.", soft_wrap=True)
        return error.records, False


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


def _new_file(path: Path) -> Path:
    """Checked now, so that a game is not played only to find that it cannot be saved."""
    if path.exists():
        raise ValueError(f"{path} already exists: --resume it, or --save to another file")
    if not path.parent.is_dir():
        raise ValueError(f"cannot save to {path}: there is no folder {path.parent}")
    return path
