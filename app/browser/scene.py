"""What both pages show of a position: the drawing, the seats and the score sheet."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from paleogym.core.commentary import Commentary
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.pictures.style import SEAT_COLOURS

PERSON = "You"  # among the agents of a saved game
_LONGEST_NAME = 40


def persons_seat(record: Record) -> int | None:
    return record.agents.index(PERSON) if record.agents and PERSON in record.agents else None


def seat_names(agents: Sequence[str] | None, players: int) -> list[str]:
    """A short name for each seat, no two alike."""
    if agents is None:
        return [f"Seat {seat}" for seat in range(players)]
    names = [_shortened(agent) for agent in agents]
    repeated = {name for name, count in Counter(names).items() if count > 1}
    return [f"{name} {seat}" if name in repeated else name for seat, name in enumerate(names)]


def _shortened(agent: str) -> str:
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in agent).split())
    if len(name) > _LONGEST_NAME:
        name = PurePath(name).name
    return name[:_LONGEST_NAME] or "unnamed"


def about(game: Game, names: Sequence[str]) -> dict[str, Any]:
    """What stays the same through a game."""
    leaders = [min(game.internal.rules.side(seat)) for seat in range(game.num_players)]
    sides = sorted(set(leaders))
    return {
        "title": game.internal.rules.commentary.title or game.name,
        "rules": game.summary,
        "names": list(names),
        "colours": [SEAT_COLOURS[sides.index(leader) % len(SEAT_COLOURS)] for leader in leaders],
    }


def scene(state: State, commentary: Commentary) -> dict[str, Any]:
    over = state.terminated or state.truncated
    return {
        "svg": state.draw(commentary.seat, commentary.names),
        "seat": commentary.seat,
        "sheet": _sheet(state, commentary) if over else None,
    }


def _sheet(state: State, commentary: Commentary) -> dict[str, Any]:
    winners = state.winners()
    rows = [
        {"seat": seat, "score": score, "won": seat in winners, "parts": list(commentary.sheet(state, seat).items())}
        for seat, score in enumerate(state.scores())
    ]
    return {
        "truncated": state.truncated,
        "rows": sorted(rows, key=lambda row: (row["won"], row["score"]), reverse=True),
    }
