"""How a game is put to a player, at the table in the browser and in text: its words, and the parts of its board."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from paleogym.core.board import Board
from paleogym.core.records import Event

View = dict[str, Any]
YOU = "You"  # the name of a person who has the screen to themselves


class Change(NamedTuple):
    """An amount that a seat gains or loses. The log shows it beside its cause."""

    seat: int
    thing: str  # in the singular: "point", "wood"
    amount: int
    place: str = ""  # where on the board, if anywhere: "hex 4"


class Remark(NamedTuple):
    """One entry of the log. Entries in a row with the same seat and words become one line."""

    seat: int | None  # None for news that concerns everyone
    words: str  # for a seat, a deed in the past tense, so that it can follow "You" as well as a name
    changes: Sequence[Change] = ()
    item: str = ""  # follows the words, in a list if the line has several
    tile: str = ""  # the key of the tile to mark as the seat's last move
    heading: bool = False  # whether it opens a turn or a round
    halts: bool = False  # whether the table stops on the last position to announce it
    picture: str = ""  # an SVG element with a viewBox and no text, such as dice. The table gives it a moment.


class Chip(NamedTuple):
    """An icon, a few words, or both."""

    icon: str = ""  # one of the shared icons, or a piece of side 0 to 5: "pawn 0", "village 0"
    text: str = ""
    meaning: str = ""  # the same in full, for a screen reader and for the tile's explanation
    faded: bool = False  # used up or absent
    copies: int = 1  # of the icon


class Tile(NamedTuple):
    """One thing on the table, such as a spot, a card, a hex or a player's sheet."""

    key: str  # its name in offers and remarks, which no other tile has
    title: str
    rows: Sequence[str | Sequence[Chip]] = ()  # lines of text or of chips
    about: str = ""  # its rule, which a player can ask for
    picture: str = ""  # an SVG element with a viewBox. It is scaled to fit, so it should hold no text.
    colour: str = ""  # a light background
    side: int | None = None  # the side whose colour its title has
    badge: str = ""  # opposite the title: a score or a price
    current: bool = False  # whether play is at this tile now


class Canvas(NamedTuple):
    """The points of a picture that are played by pointing. A drag plays one at each of its ends."""

    points: Sequence[tuple[str, float, float]]  # each action, with its place across and down from 0 to 1
    pen: tuple[float, float] | None  # where the line in progress starts
    refusal: str  # why a point that is not legal now is refused


class Panel(NamedTuple):
    """A group of tiles, such as the cards on offer or a section of the rules."""

    title: str
    tiles: Sequence[Tile] = ()
    note: str = ""  # text under the title. A blank line starts a paragraph.
    tile_width: int = 104  # the least, in pixels, where tiles are shown as cards
    searchable: bool = False  # whether a tile can be found by typing its title
    canvas: Canvas | None = None  # on the first tile
    diagram: str = ""  # lines that only the text has, for what the board shows by its drawing
    in_text: bool = True  # False leaves it out of the text, as for a catalogue or an aid to clicking


class Offer(NamedTuple):
    """Where on the board an action is played."""

    tile: str  # the key of the tile to click
    caption: str = ""  # a word or two that the lit tile shows
    direct: bool = False  # one click plays it, if the tile offers nothing else. Otherwise a menu shows its label first.
    target: str = ""  # the key of a tile to click next, for a move from one place to another
    confirm: bool = False  # whether a click on the target shows the label first, and does not play at once


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 point" and "2 points"."""
    return f"{number} {noun if abs(number) == 1 else plural or noun + 's'}"


def sentence(words: str) -> str:
    """The words with a capital first letter."""
    return words[:1].upper() + words[1:]


def listing(items: Iterable[object]) -> str:
    """Such as "wood, brick and stone"."""
    *most, last = [*map(str, items)] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def whose(name: str) -> str:
    """Such as "your" and "Ann's"."""
    return "your" if name == YOU else f"{name}'s"


def whom(name: str) -> str:
    """A name inside a sentence."""
    return "you" if name == YOU else name


class Commentary:
    """A game's words and pictures for one seat. It is given only views, so it can tell no more than they hold.

    Every method has a default, which goes by the names of the game's actions and fields. A game overrides
    those that it likes, and names its subclass as `Rules.commentary`.

    Args:
        seat: Who is addressed.
        names: What each seat is called.
        rules: The game's `Rules`, for its options and components.

    Attributes:
        title: The game's name in print.
        blurb: A sentence about the game, for the lobby.
        emblem: The icon that stands for it there.
        variants: The sets of options that the lobby offers, by their labels.
        real_time: Whether `tick` ever gives a number.
        plurals: For those things of changes that have one.
        score_parts: What a hint calls a part of the score, as in "3 more points from ...", if not by its name.
    """

    title: ClassVar[str] = ""
    blurb: ClassVar[str] = ""
    emblem: ClassVar[str] = "die"
    variants: ClassVar[Mapping[str, Mapping[str, Any]]] = {"Standard": {}}
    real_time: ClassVar[bool] = False
    plurals: ClassVar[Mapping[str, str]] = {"point": "points"}
    score_parts: ClassVar[Mapping[str, str]] = {}

    def __init__(self, seat: int, names: Sequence[str], rules: Any) -> None:
        self.seat = seat
        self.names = names
        self.rules = rules

    def prompt(self, view: View) -> str:
        """What the seat is asked to decide."""
        return "Choose your move."

    def meanwhile(self, view: View) -> str:
        """What it is told while it has no decision."""
        return "The others are playing…"

    def label(self, view: View, action: str) -> str:
        """What a legal action will do and cost."""
        return sentence(action)

    def offer(self, view: View, action: str) -> Offer | None:
        """Where a legal action lies on the board. With None, it is a point of a canvas or else a button."""
        return None

    def typed(self, view: View) -> Mapping[str, str]:
        """Actions that are played by typing, by the text that the page suggests for each."""
        return {}

    def panels(self, view: View) -> Iterable[Panel]:
        """The position in words, from which its text is made. The page shows them as cards if there is no `board`.

        A game without any gets a labelled tile for each part of its view.
        """
        return ()

    def board(self, view: View, narrow: bool) -> Board | None:
        """The position as it is drawn, for a phone if `narrow` and otherwise for the table, a GIF and `render`.

        Once the game is over the view has a `result`, with the `scores`, the `winners` and whether it was `truncated`.
        """
        return None

    def status(self, view: View) -> Sequence[Chip]:
        """What stays in sight beside the prompt, such as the round and the seat's stock."""
        return ()

    def guide(self) -> Iterable[Panel]:
        """The rules for a newcomer, a panel for each heading. A game with no `summary` gets it from these."""
        return [Panel("The rules in brief", note=self.rules.summary)]

    def tell(self, before: View, events: Sequence[Event], after: View) -> Iterator[Remark]:
        """What some events did, and why: one event, or all the moves of a simultaneous step.

        An event's name is None if the seat did not see it, and is its `called_out` if it has one.
        """
        for event in events:
            if event.name is not None:
                yield Remark(event.seat, sentence(event.name) if event.seat is None else f"played {event.name}")

    def unsettled(self, view: View) -> bool:
        """Whether `tell` should wait for the next event too, as in the middle of a roll of several dice."""
        return False

    def final_scoring(self, view: View, seat: int) -> Iterator[Remark]:
        """The points that a seat gets at the end. The game is over, so the view is that seat's own."""
        return iter(())

    def deed(self, view: View, group: str, name: str) -> str | None:
        """A thing of `Statistics.groups` as a hint names it, such as "get the field". None leaves it unmentioned.

        Name only what is worth having. `view` is that of the seat which is advised.
        """
        return None

    def tick(self, view: View, waited: View | None) -> float | None:
        """Where play goes on in real time: the seconds until the next step, which a seat that does nothing waits.

        `waited` is the view in which the seat last acted, if that was to wait.
        """
        return None

    def called_out(self, view: View, action: str) -> str | None:
        """What everyone hears of a simultaneous move, given its mover's view, where its name does not say it.

        Of agents who would call out the same in one step, the table lets one do so, and the others wait.
        """
        return None

    def continues(self, view: View, action: str) -> bool:
        """Whether the action leaves a move half made, such as a line, which Undo then takes back whole."""
        return False

    def episode(self, view: View) -> Hashable:
        """Undo reaches back only as far as this has stayed the same."""
        return None

    def has_secret(self, view: View) -> bool:
        """Whether the view shows anything that other people at the same screen must not see."""
        return True
