"""How a game is put to a person: what to do now, what a button says, and what has just happened."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from paleogym.core.records import Event

View = dict[str, Any]


class Remark(NamedTuple):
    """A deed of one seat, in the past tense so that it follows "You" as well as a name; or news for the table."""

    seat: int | None
    words: str
    item: str = ""  # follows the words; remarks in a row with the same words become one list of items
    heading: bool = False
    halts: bool = False  # the table stops on the last picture to announce it, since the next will not show it


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (abs(number) != 1)}"


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


class Commentary:
    """Words for one seat. Until the game is over it is given only that seat's views, so it cannot tell a secret.

    A game may subclass it; this one goes by the names of actions and outcomes.
    """

    title = ""
    real_time = False  # whether `tick` ever gives a number

    def __init__(self, seat: int, names: Sequence[str]) -> None:
        self.seat = seat
        self.names = names

    def prompt(self, view: View) -> str:
        """What the seat is asked to decide."""
        return "Your move."

    def meanwhile(self, view: View) -> str:
        """What the seat is told while it has nothing to decide."""
        return "The others are playing…"

    def label(self, view: View, action: str) -> str:
        """A legal action on a button."""
        return sentence(action)

    def tick(self, view: View, waited: View | None) -> float | None:
        """Where play goes on in real time: the seconds until the next step, which a seat that does nothing waits.

        If the seat's last move was to wait, `waited` is what it saw then.
        """
        return None

    def tell(self, before: View, event: Event, after: View) -> Iterator[Remark]:
        """What an event did. Its name is None if the seat did not see it."""
        if event.name is not None:
            yield Remark(event.seat, sentence(event.name) if event.seat is None else f"played {event.name}")

    def sheet(self, state: Any, seat: int) -> dict[str, int]:
        """The parts that add up to a seat's score, in a game that is over."""
        return {}
