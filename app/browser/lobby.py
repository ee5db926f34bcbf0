"""What one server holds: the table in play, and the ways to start, resume, replay and review a game."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from paleogym.app.browser import library
from paleogym.app.browser.replay import Reel, Replay
from paleogym.app.browser.reviewing import Reviewing
from paleogym.app.browser.seats import Person, default_agent, opponents_for, person_named, plays
from paleogym.app.browser.table import Table
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.registry import games, load, rules_of, versions_of
from paleogym.util import checks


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
        "variants": variants,
    }


class Lobby:
    """The caller lets in one thread at a time.

    Args:
        table: The game that the command line asked for, if any.
        replay: The file that it asked for, if any.
        adviser: Who gives hints, if not each game's champion.
        seed: For the games that are started here.
    """

    def __init__(
        self,
        table: Table | None = None,
        replay: Replay | None = None,
        adviser: str | None = None,
        seed: int | None = None,
    ) -> None:
        self.table, self._replay, self._adviser, self._seed = table, replay, adviser, seed
        self._opened = lru_cache(maxsize=4)(lambda path, changed: Replay(path))
        self.review = lru_cache(maxsize=8)(self._review)

    def contents(self) -> dict[str, Any]:
        return {
            "games": [_offer(name) for name in games()],
            "kept": library.kept_games(),
            "folder": str(library.folder()),
        }

    def start(self, name: str, variant: str, seats: Sequence[str | Person]) -> None:
        """Set a new table. Each seat is a person or one of the built-in agents that `contents` offers."""
        usual = _variants(name)[checks.choice(variant, "variant", _variants(name))]
        game = Game(type(usual.internal.rules), len(seats), usual.reward, usual.options)
        offered = opponents_for(usual)
        self._set(game, [seat if isinstance(seat, Person) else checks.choice(seat, "agent", offered) for seat in seats])

    def resume(self, key: str) -> None:
        """Go on with a kept game. If it is on the table already, it stays as it is, with its dice and its Undo."""
        if self.table is None or self.table.key != key:
            record = self.replay(key).records[-1]
            self._set(record.game, self._seats_of(record), record, key)

    def branch(self, reel: Reel, step: int) -> None:
        """Play on from a step of a replay, in the viewer's seat, as a new game."""
        record = reel.up_to(step)
        if reel.frames[step].state.internal.over:
            raise ValueError("the game is over at this step, so go back to an earlier one")
        self._set(record.game, self._seats_of(record, reel.seat), record)

    def _seats_of(self, record: Record, viewer: int | None = None) -> list[str | Person]:
        """As in the record. In a branch the viewer is a person, and the champion stands in for whoever is missing."""
        game, default = record.game, default_agent(record.game)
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

    def _set(self, game: Game, seats: Sequence[Any], saved: Record | None = None, key: str | None = None) -> None:
        table = Table(game, seats, self._adviser or default_agent(game), self._seed, saved=saved, key=key)
        table.warm_up()
        if self.table is not None:
            self.table.keep()
        self.table = table

    def replay(self, key: str | None) -> Replay:
        """A kept game or, without a key, the file of the command line."""
        if key is not None:
            path = library.path_of(key)
            return self._opened(path, (path.stat().st_mtime_ns, path.stat().st_size))
        if self._replay is None:
            raise ValueError("no file is open: choose a game in the lobby")
        return self._replay

    def _review(self, reel: Reel) -> Reviewing:
        return Reviewing(reel, default_agent(reel.record.game))
