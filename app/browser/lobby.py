"""What one server holds: the tables in play, and the ways to start, resume, replay and review a game."""

import secrets
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from paleogym.app.browser import library
from paleogym.app.browser.base_table import BaseTable
from paleogym.app.browser.coach import Hint
from paleogym.app.browser.followed_table import FollowedTable
from paleogym.app.browser.jobs import Job
from paleogym.app.browser.library import Kept
from paleogym.app.browser.replay import Reel, Replay, read_games
from paleogym.app.browser.reviewing import Reviews
from paleogym.app.browser.seats import (
    Person,
    default_agent,
    default_opponent,
    followed_seats,
    is_followed,
    opponents_for,
    person_named,
    plays,
)
from paleogym.app.browser.table import Table
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.registry import games, load, rules_of, versions_of
from paleogym.util import checks
from paleogym.util.checks import printable

_MOST_TABLES = 16  # the game at an older one is resumed from its file


@cache
def _variants(name: str) -> dict[str, Game]:
    """By label: each variant of each version, the latest first, at its usual number of seats."""
    found: dict[str, Game] = {}
    versions = sorted(versions_of(name), reverse=True)
    for version in versions:
        suffix = f" (v{version})" if len(versions) > 1 else ""
        for label, options in rules_of(name, version).commentary.variants.items():
            found[label + suffix] = load(name, version=version, **options)
    return found


def _variant(name: str, label: str) -> Game:
    return _variants(name)[checks.choice(label, "variant", _variants(name))]


def _game(name: str, variant: str, players: int) -> Game:
    usual = _variant(name, variant)
    return Game(type(usual.internal.rules), players, usual.reward, usual.options)


@cache
def _offer(name: str) -> dict[str, Any]:
    words = rules_of(name).commentary
    variants = [
        {
            "label": label,
            "players": game.num_players,
            "player_counts": list(game.internal.rules.seat_counts(game.internal.rules.options)),
            "opponents": opponents_for(game),
        }
        for label, game in _variants(name).items()
    ]
    return {
        "name": name,
        "title": words.title or name,
        "blurb": words.blurb,
        "emblem": words.emblem,
        "real_time": words.real_time,
        "variants": variants,
    }


class Sitting:
    """A table at the server. Each tab plays at its own, which it knows by `id`."""

    def __init__(self, table: BaseTable) -> None:
        self.id = secrets.token_hex(4)
        self.table = table
        self.lock = threading.Lock()  # lets in one request at a time
        self.setting = Job(lambda progress: None if table.dealt else table.warm_up(progress))

    def ready(self) -> BaseTable:
        """The table, once it is set."""
        self.setting.result()
        return self.table

    def keep(self) -> None:
        """Try again to write a game whose last move could not be written."""
        with self.lock:
            if self.setting.wait(0) and not self.setting.failed():
                self.table.keep()


class Lobby:
    """The caller lets in one thread at a time, except to `sitting`.

    Args:
        table: The game that the command line asked for, if any.
        replay: The file that it asked for, if any.
        adviser: Who gives hints, if not each game's champion.
        seed: For the games that are started here.
    """

    def __init__(
        self,
        table: BaseTable | None = None,
        replay: Replay | None = None,
        adviser: str | None = None,
        seed: int | None = None,
    ) -> None:
        self._sittings: tuple[Sitting, ...] = () if table is None else (Sitting(table),)  # the latest last
        self._replay = replay
        self._adviser = adviser
        self._seed = seed
        self._opened = lru_cache(maxsize=4)(lambda path, changed: Replay(path, kept=True))
        self.reviews = Reviews()

    def contents(self) -> dict[str, Any]:
        return {
            "games": [_offer(name) for name in games()],
            "kept": library.kept_games(),
            "folder": printable(str(library.folder())),
        }

    def sitting(self, id: str | None = None) -> Sitting:
        """Without an id, the latest."""
        for sitting in reversed(self._sittings):
            if id in (None, sitting.id):
                return sitting
        raise ValueError("no game is on this table: start or resume one in the lobby")

    def start(self, name: str, variant: str, seats: Sequence[str | Person]) -> Sitting:
        """Set a new table. Each seat is a person or one of the built-in agents that `contents` offers."""
        game = _game(name, variant, len(seats))
        offered = opponents_for(_variant(name, variant))
        seats = [seat if isinstance(seat, Person) else checks.choice(seat, "agent", offered) for seat in seats]
        return self._set(game, seats)

    def follow(self, name: str, variant: str, rivals: Sequence[str], seat: int) -> Sitting:
        """Set a table that follows a real one."""
        game = _game(name, variant, 1 + len(rivals))
        return self._follow(Record(game, None, (), followed_seats(rivals, game.internal.seat(seat))))

    def _follow(self, record: Record, kept: Kept | None = None) -> Sitting:
        return self._sit(FollowedTable(record, self._adviser or default_agent(record.game), self._seed, kept=kept))

    def resume(self, key: str) -> Sitting:
        """Go on with the last game of a file in the library, at its table if it has one that is up to date."""
        for sitting in self._holding(key):
            with sitting.lock:
                if not (sitting.setting.failed() or sitting.table.kept.overtaken()):
                    return sitting
        path = library.path_of(key)
        record = read_games(path)[0][-1]
        if is_followed(record):
            return self._follow(record, library.kept_at(path, record))
        return self._set(record.game, self._seats_of(record), record, library.kept_at(path, record))

    def delete(self, key: str) -> None:
        """Remove a file from the library, and close its table, which would write it again."""
        closed = self._holding(key)
        library.delete(key)
        self._sittings = tuple(sitting for sitting in self._sittings if sitting not in closed)

    def _holding(self, key: str) -> list[Sitting]:
        return [sitting for sitting in self._sittings if sitting.table.key == key]

    def branch(self, reel: Reel, step: int) -> Sitting:
        """Play on from a step of a replay, in the viewer's seat, as a new game."""
        record = reel.disclosed(step)
        if reel.frames[step].state.internal.over:
            raise ValueError("the game is over at this step, so go back to an earlier one")
        return self._set(record.game, self._seats_of(record, reel.seat), record, hint=self.reviews.hint_at(reel, step))

    def _seats_of(self, record: Record, viewer: int | None = None) -> list[str | Person]:
        """As in the record. In a branch the viewer is a person, and an agent stands in for whoever is missing."""
        game = record.game
        default = default_opponent(game)
        seats = [person_named(name) or name for name in record.agents or [default] * game.num_players]
        if viewer is not None and not isinstance(seats[viewer], Person):
            seats = [default if isinstance(holder, Person) else holder for holder in seats]
            seats[viewer] = Person()
        for seat, holder in enumerate(seats):
            if isinstance(holder, str) and not plays(holder, game):
                if viewer is None:
                    raise ValueError(
                        f"this game was against {checks.show(holder)}, which is not built in. To load it, name the "
                        f"opponents yourself: paleogym play {game.name} AGENT... --resume FILE"
                    )
                seats[seat] = default
        return seats

    def _set(
        self,
        game: Game,
        seats: Sequence[Any],
        saved: Record | None = None,
        kept: Kept | None = None,
        hint: Hint | None = None,
    ) -> Sitting:
        adviser = self._adviser or default_agent(game)
        return self._sit(Table(game, seats, adviser, self._seed, saved=saved, kept=kept, deal=False, first_hint=hint))

    def _sit(self, table: BaseTable) -> Sitting:
        for oldest in self._sittings[: 1 - _MOST_TABLES]:
            oldest.keep()
        self._sittings = (*self._sittings[1 - _MOST_TABLES :], Sitting(table))
        return self._sittings[-1]

    def replay(self, key: str | None) -> Replay:
        """A kept game or, without a key, the file of the command line."""
        if key is not None:
            path = library.path_of(key)
            return self._opened(path, (path.stat().st_mtime_ns, path.stat().st_size))
        if self._replay is None:
            raise ValueError("no file is open: choose a game in the lobby")
        return self._replay
