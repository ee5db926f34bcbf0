"""What a game supplies: its kernels, and a `Rules` class for names, validation, text and drawing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

from paleogym.core.commentary import Commentary
from paleogym.core.encoding import scale_only
from paleogym.core.entities import EntityKind
from paleogym.core.following import Following
from paleogym.core.prose import commentary_for, position_in_words
from paleogym.jit import structs
from paleogym.jit.kernels import Hook
from paleogym.jit.structs import Array, Struct, flag, number
from paleogym.util import svg

# What `status` returns.
PLAYING, TERMINATED, TRUNCATED = range(3)

MAX_SEATS = 16


class Config(Struct):
    """The read-only data of a game. Subclass it to add options and component tables."""

    players: int = number(MAX_SEATS)
    rewards_score: int = flag()  # any reward but "win". This and the next are the engine's business, not the rules'.
    rewards_lead: int = flag()


class Kernels(NamedTuple):
    """The rules. Each takes `(position, config)` first; a set of seats is a bit mask."""

    setup: Callable[..., None]  # () turns a zeroed position into the opening, before any chance
    acting: Callable[..., int]  # () -> the seats to decide, none once over; not asked at a chance node
    legal: Callable[..., None]  # (seat, legal) adds at least one action to an empty set
    apply: Callable[..., None]  # (seat, action) plays a legal action
    chance_count: Callable[..., int]  # () -> how many equally likely outcomes; 0 if chance is not next
    apply_chance: Callable[..., None]  # (outcome) plays one of them
    observe: Callable[..., None]  # (seat, row) writes what the seat may know into zeroed bytes
    status: Callable[..., int]  # () -> PLAYING, TERMINATED or TRUNCATED
    score: Callable[..., int]  # (seat, public) -> its score if the game ended now; if public, less secrets
    winners: Callable[..., int]  # () -> the winning seats of a terminated game
    resample: Callable[..., None]  # (seat, stream) draws afresh whatever the seat cannot know
    tally: Callable[..., int] | None = None  # as `score`: what any reward but "win" pays for, if not the score
    # (config, runs, scale, row, out), with no position -> whether the bytes were an observation
    encode: Callable[..., bool] = scale_only


# Generic kernels call the rules through these. Each game's config has a type of its own, which selects.
setup = Hook("setup", 1)
acting = Hook("acting", 1, returns=True)
legal = Hook("legal", 1)
apply = Hook("apply", 1)
chance_count = Hook("chance_count", 1, returns=True)
apply_chance = Hook("apply_chance", 1)
observe = Hook("observe", 1)
status = Hook("status", 1, returns=True)
score = Hook("score", 1, returns=True)
winners = Hook("winners", 1, returns=True)
resample = Hook("resample", 1)
tally = Hook("tally", 1, returns=True)
encode = Hook("encode", 0)
# Those of `Statistics`, which whoever counts connects.
count = Hook("count", 2)
round_of = Hook("round", 1)


def connect(config: Any, kernels: Kernels) -> None:
    """Make the hooks answer with these kernels for configs of this type."""
    for name, implementation in kernels._replace(tally=kernels.tally or kernels.score)._asdict().items():
        globals()[name].implement(config, implementation)


@dataclass(frozen=True)
class NoOptions:
    pass


class Role(NamedTuple):
    """A short task for the one-seat environments.

    Attributes:
        options: The options that turn the game into the task.
        seats: The seats that have the role in it.
    """

    options: Mapping[str, Any]
    seats: Sequence[int]


class Statistics(NamedTuple):
    """What a report counts in a game beyond its actions. See `Rules.statistics`."""

    groups: Mapping[str, Sequence[str]]  # the names of the things counted, under headings
    # (before, after, config, seat, number, counts) adds one event to `counts[seat, thing]`, with the things of all
    # groups numbered in order. `number` is the seat's action or, if `seat` is -1, the outcome of chance.
    counter: Callable[..., None]
    round: Callable[..., int]  # (position, config) -> the round, from 1


class Rules:
    """One game, for one player count and set of options. Subclass it and pass it to `paleogym.register`.

    `position`, `config` and `observation` arguments are records whose fields are attributes, as in kernels.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0
    player_counts: ClassVar[Sequence[int]]
    other_counts: ClassVar[str] = ""  # ends the refusal of a player count, where options allow others
    kernels: ClassVar[Kernels]
    Options: ClassVar[type[Any]] = NoOptions  # a dataclass with defaults, which checks its own values
    short_game: ClassVar[Mapping[str, Any]] = {}  # options that truncate early, for the conformance suite
    training_options: ClassVar[Mapping[str, Any]] = {}  # the defaults of `train`, where they differ
    file_options: ClassVar[Sequence[str]] = ()  # options that may be paths, except in what was stored
    history_fields: ClassVar[Sequence[str]] = ()  # of the position: for `score_parts` alone, not stored or compared
    rewards: ClassVar[Sequence[str]] = ("win", "score")  # any other is paid by the `tally` kernel
    legal_reads_secrets: ClassVar[bool] = True  # if not, a seat's history marks its rivals' forced moves too
    why_no_search: ClassVar[str] = ""  # if given, the search agents refuse the game with it
    needs_mixing: ClassVar[bool | None] = None  # whether a run's agent samples its moves; None looks for secrets
    commentary: ClassVar[type[Commentary]] = Commentary  # the words of the table in the browser
    following: ClassVar[type[Following]] = Following  # and those for entering a game on a real table

    # These may also be set in __init__, where they depend on the options.
    position: type[Struct]
    observation: type[Struct]
    config: type[Config] = Config
    action_names: Sequence[str]
    summary: str = ""  # the rules in a few paragraphs, unless the commentary has a `guide`
    lowest_score: int = 0  # no seat can end with less, so that a forfeit can be made worse
    highest_score: int = 1000  # nor with more, which a forfeit under reward="lead" needs too

    roles: Mapping[str, Role] = {}
    features: Array | None = None  # a table whose rows the observation names, and `encode` looks up
    encoded_range: tuple[Array, Array] | None = None  # with an `encode` kernel: each float's least and most

    reward: str  # one of `rewards`, from `configure` on
    tables: Any  # the filled-in config, once the game is loaded

    @classmethod
    def seat_counts(cls, options: Any) -> Sequence[int]:
        """The player counts that these options allow. Those of the defaults are `player_counts`."""
        return cls.player_counts

    def __init__(self, players: int, options: Any) -> None:
        self.players = players
        self.options = options

    @classmethod
    def overrides(cls, method: str) -> bool:
        """Whether the game has its own version of one of these methods."""
        return getattr(cls, method) is not getattr(Rules, method)

    def configure(self, config: Any) -> None:
        """Fill in the fields that the game added to `Config`."""

    def stored_options(self) -> dict[str, Any]:
        """Plain JSON that `paleogym.load` turns into this same game on any machine."""
        return asdict(self.options)

    def components(self) -> dict[str, Any]:
        """The cards, tiles and tables in use, as plain data."""
        return {}

    def entity_kinds(self) -> Mapping[str, EntityKind] | None:
        """The kinds of thing for `Game.entities`. With None they are inferred from the axes of `observation`."""
        return None

    def encoded_names(self) -> Sequence[str] | None:
        """With an `encode` kernel: a name for each float, which the patterns of `entity_kinds` match."""
        return None

    def side(self, seat: int) -> Sequence[int]:
        """The seats that win and lose with this one, itself included."""
        return (seat,)

    def score_parts(self, position: Any, seat: int) -> dict[str, int]:
        """Named parts that add up to the seat's score if the game ended now. Without any, the score is one part."""
        return {}

    def statistics(self) -> Statistics | None:
        """What a report counts. With None, it counts actions, and divides a game into tenths in place of rounds."""
        return None

    def chance_name(self, position: Any, outcome: int) -> str:
        """Given the position before it. Outcomes may share a name only if they lead to the same position."""
        return f"outcome {outcome}"

    def read_action(self, position: Any, seat: int, text: str) -> str | None:
        """The name of the action that a seat means by some other text, or None. It must not depend on secrets."""
        return None

    def conceals(self, position: Any, seat: int) -> bool:
        """Whether the next decision or chance outcome stays hidden from this seat, which is not the one deciding."""
        return False

    def to_dict(self, position: Any) -> dict[str, Any]:
        """The position as plain JSON. By default it has every field."""
        return structs.to_plain(self.position, position)

    def from_dict(self, data: Mapping[str, Any], position: Any) -> None:
        """Fill a zeroed position. Raise ValueError for any that the kernels could not safely play."""
        structs.from_plain(self.position, data, position)

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        """What the seat knows, as plain data, with None for secrets."""
        return structs.to_plain(self.observation, observation)

    def describe(self, view: dict[str, Any], seat: int) -> str:
        """A view in words, by default those of the commentary's panels. It is given nothing secret."""
        return position_in_words(commentary_for(self, seat), view)

    def draw(self, view: dict[str, Any], seat: int) -> str:
        """A view as SVG, 960 by 720, if the commentary has no `board`. Like `describe`, it is given nothing secret.

        The view has two more keys: `seat_names`, which are the user's and must be escaped, and `result`, which is
        None until the game is over and then has `scores`, `winners` and `truncated`.
        """
        own = {key: value for key, value in view.items() if key not in ("seat_names", "result")}
        lines = [self.describe(own, seat), ""]
        for other, name in enumerate(view["seat_names"]):
            line = f"{other}: {name}" + " (you)" * (other == seat)
            if result := view["result"]:
                line += f" scores {result['scores'][other]}" + " and wins" * (other in result["winners"])
            lines.append(line)
        return svg.text_page("\n".join(lines), self.name)
