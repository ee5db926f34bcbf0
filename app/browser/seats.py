"""Who sits where: people and agents, as a record names them and as the page does."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from paleogym import agents
from paleogym.agents import loading
from paleogym.core.commentary import YOU
from paleogym.core.game import Game
from paleogym.core.records import Record

CHAMPION = "champion"
EASY = "easy"
LONGEST_NAME = 40
_OFFERED = (EASY, "medium", "hard", CHAMPION, "heuristic", "mcts", "random")
_PERSON = " (person)"  # in a record, ends the name of one of several people
_FOLLOWED = " (at the table)"  # and that of a rival at a real table


class Person(NamedTuple):
    """A seat that is played at the screen."""

    name: str = YOU

    @property
    def stored(self) -> str:
        return self.name if self.name == YOU else self.name + _PERSON


def person_named(stored: str) -> Person | None:
    """The person that one of a record's `agents` stands for, if it is one."""
    return Person(stored.removesuffix(_PERSON)) if stored == YOU or stored.endswith(_PERSON) else None


def persons_seat(record: Record) -> int:
    """The first person's seat, or else 0."""
    return next((seat for seat, name in enumerate(record.agents or ()) if person_named(name)), 0)


def followed_seats(rivals: Sequence[str], seat: int) -> tuple[str, ...]:
    """The `agents` of a game on a real table. The rivals are in seat order, and one without a name is numbered."""
    names = [name.strip() for name in rivals]
    names.insert(seat, YOU)
    names = [name or f"Player {number}" for number, name in enumerate(names, 1)]
    if len(set(map(_shortened, names))) < len(names):
        raise ValueError(f"the other players need different names, and none can be {YOU!r}")
    return tuple(name if other == seat else name + _FOLLOWED for other, name in enumerate(names))


def is_followed(record: Record) -> bool:
    return any(name.endswith(_FOLLOWED) for name in record.agents or ())


def seat_names(stored: Sequence[str] | None, players: int, viewer: int) -> list[str]:
    """A short name for each seat, no two alike. Only the viewer can be "You". The page counts seats from 1."""
    if stored is None:
        return [f"Seat {seat + 1}" for seat in range(players)]
    names = [_shortened(name.removesuffix(_PERSON).removesuffix(_FOLLOWED)) for name in stored]
    names = ["Person" if name == YOU and seat != viewer else name for seat, name in enumerate(names)]
    repeated = {name for name, count in Counter(names).items() if count > 1}
    return [f"{name} {seat + 1}" if name in repeated else name for seat, name in enumerate(names)]


def _shortened(stored: str) -> str:
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in stored).split())
    if len(name) > LONGEST_NAME:
        name = PurePath(name).name
    return name[:LONGEST_NAME] or "unnamed"


def is_built_in(agent: str, game: Game) -> bool:
    """A record may come from anybody, so the agents that it names are loaded only if they cannot be files."""
    return bool(re.fullmatch(r"[\w-]+(:\w+)?", agent)) and loading.is_built_in(agent, game)


def plays(agent: str, game: Game) -> bool:
    """Whether this is a built-in agent that can play the game."""
    try:
        return is_built_in(agent, game) and agents.load(agent, game, 0) is not None
    except ValueError:
        return False


def opponents_for(game: Game) -> list[str]:
    """The agents that the lobby offers, the gentlest trained one first."""
    return [name for name in _OFFERED if plays(name, game)]


def default_opponent(game: Game) -> str:
    """In real time a champion would answer before a person can, so there it is `easy`."""
    if game.internal.rules.commentary.real_time and plays(EASY, game):
        return EASY
    return default_agent(game)


def default_agent(game: Game) -> str:
    """The champion; without one a search; and if the game refuses that, random play."""
    return next(name for name in (CHAMPION, "mcts", "random") if plays(name, game))
