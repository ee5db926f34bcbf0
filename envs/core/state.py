"""`State`: one game in progress, for search, scripts and tests."""

import copy
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from paleogym.core import engine, rows
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED
from paleogym.core.engine import NOBODY
from paleogym.core.internal import HasInternal
from paleogym.core.records import Event, Record, event
from paleogym.jit.structs import Array, Named, copy_records
from paleogym.util import checks
from paleogym.util.errors import BrokenRules, IllegalAction

if TYPE_CHECKING:
    from paleogym.core.game import Game

POSITION_FORMAT = 1
_LONGEST_NAME = 100  # more than any drawing has room for
_ENGINE_KEYS = ("format", "game", "version", "num_players", "options", "dice", "manual_chance", "auto_forced")


class State(HasInternal):
    """Made by `Game.new`, `Game.from_dict` and `Batch.get`."""

    def __init__(self, game: "Game", slots: Array, manual_chance: bool = False, auto_forced: bool = True) -> None:
        self.game = game
        self._slots = slots
        self._manual_chance = manual_chance
        self._auto_forced = auto_forced
        self._origin: dict[str, Any] | None = None  # where recording began, if not at the opening
        self._events: list[Event] | None = None

    # Views of the slot. NumPy takes longer to make one than the engine takes to play a move.

    @cached_property
    def _player_field(self) -> Array:
        return self._slots["player"]

    @cached_property
    def _legal_field(self) -> Array:
        return self._slots["legal"]

    @classmethod
    def _start(
        cls,
        game: "Game",
        slots: Array,
        manual_chance: Any,
        auto_forced: Any,
        record: Any,
        opening: bool = False,
    ) -> Self:
        """Wrap a position, and play whatever the flags make automatic."""
        manual_chance = checks.boolean(manual_chance, "manual_chance")
        state = cls(game, slots, manual_chance, checks.boolean(auto_forced, "auto_forced"))
        if checks.boolean(record, "record"):
            state._events = []
            state._origin = None if opening else state.to_dict()
        state._advance(-1)
        return state

    @property
    def player(self) -> int:
        """The seat to move; -1 at a chance node and once the game is over."""
        return self._player_field.item()

    @property
    def terminated(self) -> bool:
        return self._slots["status"].item() == TERMINATED

    @property
    def truncated(self) -> bool:
        return self._slots["status"].item() == TRUNCATED

    @property
    def is_chance(self) -> bool:
        return self.player == NOBODY and not self._over

    @property
    def _over(self) -> bool:
        return self._slots["status"].item() != PLAYING

    @property
    def _position(self) -> Any:
        return Named(self._slots[0]["position"])

    def legal_actions(self) -> list[int]:
        return self._mask().nonzero()[0].tolist()

    def _mask(self, seat: int | None = None) -> Array:
        """The legal actions of the player, or of any other acting seat."""
        mask = np.empty(self.game.num_actions, np.int8)
        if seat is None or seat == self.player:
            engine.mask_one(self._slots, mask)
        else:
            engine.mask_of_seat(self._slots, self.game._configs, seat, np.zeros_like(self._slots["legal"][0]), mask)
        return mask

    def step(self, action: int | str) -> None:
        """Play an action, by id or name. An illegal one raises IllegalAction and changes nothing."""
        action = self._action(action)
        if not self._allows(action):
            raise self._refusal(action)
        self._advance(action)

    def _allows(self, action: int) -> bool:
        return bool(self._legal_field.item(action >> 6) >> (action & 63) & 1)

    def _action(self, action: Any, seat: int | None = None) -> int:
        """The id of any action of the game, legal now or not."""
        if type(action) in (int, np.int64) and 0 <= action < self.game.num_actions:  # the usual case, kept quick
            return int(action)
        if isinstance(action, str):
            found = self.game._action_ids.get(checks.plain(action))
            if found is not None:
                return found
        else:
            if getattr(action, "ndim", None) == 0:  # from NumPy, torch or JAX
                action = action.item()
            if checks.is_integer(action) and 0 <= action < self.game.num_actions:
                return int(action)
        raise self._refusal(action, seat=seat)

    def _refusal(self, action: Any, place: str = "", seat: int | None = None) -> IllegalAction:
        if not self._over and not self.legal_actions():
            self._check_rules()  # a batch's row may be stuck, and then the action is not to blame
        names = self.game._action_names
        known = checks.is_integer(action) and 0 <= action < len(names)
        shown = f"{action} ({names[action]})" if known else checks.show(action)
        if self._over:
            reason = "the game is over"
        elif self.is_chance:
            reason = "chance comes next, so call step_chance"
        else:
            legal = ", ".join(f"{legal} ({names[legal]})" for legal in self._mask(seat).nonzero()[0])
            reason = f"the legal actions of seat {self.player if seat is None else seat} are {legal}"
        return IllegalAction(f"illegal action {shown}{place}: {reason}")

    def _check_rules(self) -> None:
        """Raise BrokenRules if the game is not over but nothing can happen."""
        engine.advance_one(copy_records(self._slots), self.game._configs, -1, False, False)

    def _advance(self, action: int) -> None:
        slots, configs = self._slots, self.game._configs
        if self._events is None:
            engine.advance_one(slots, configs, action, not self._manual_chance, self._auto_forced)
            return
        # The same play one event at a time, so that each can be named.
        while True:
            if action >= 0:
                kind = "forced" if len(self.legal_actions()) == 1 else "decision"
                self._events.append(event(kind, self.player, self.game._action_names[action]))
            engine.advance_one(slots, configs, action, False, False)
            if self.is_chance and not self._manual_chance:
                self._apply_outcome(engine.draw_outcome(slots, configs))
                action = -1
            elif self._auto_forced and len(legal := self.legal_actions()) == 1:
                action = legal[0]
            else:
                return

    def _outcome_names(self) -> list[str]:
        position = self._position
        count = engine.count_outcomes(self._slots, self.game._configs) if self.is_chance else 0
        return [self.game._rules.chance_name(position, outcome) for outcome in range(count)]

    def _apply_outcome(self, outcome: int) -> None:
        if self._events is not None:
            self._events.append(event("chance", None, self.game._rules.chance_name(self._position, outcome)))
        engine.apply_outcome(self._slots, self.game._configs, outcome)

    def chance_outcomes(self) -> list[tuple[str, float]]:
        """Each outcome's name and probability; empty unless `is_chance`."""
        names = self._outcome_names()
        return [(name, names.count(name) / len(names)) for name in dict.fromkeys(names)]

    def step_chance(self, name: str) -> None:
        """Play the outcome that a real table produced."""
        names = self._outcome_names()
        for outcome, candidate in enumerate(names):
            if isinstance(name, str) and checks.plain(name) == checks.plain(candidate):
                self._apply_outcome(outcome)
                self._advance(-1)
                return
        reason = f"the outcomes are {', '.join(dict.fromkeys(names))}" if names else "chance is not next"
        raise IllegalAction(f"illegal chance outcome {checks.show(name)}: {reason}")

    def _acting(self) -> list[int]:
        """The seats that must decide now; more than one where moves are simultaneous."""
        seats = engine.acting_seats(self._slots, self.game._configs)
        return [seat for seat in range(self.game.num_players) if seats >> seat & 1]

    def observation(self, seat: int) -> Array:
        """What the seat knows, as the bytes that `game.observation_names` names."""
        out = np.zeros(len(self.game.observation_names), np.uint8)
        engine.observe_one(self._slots, self.game._configs, self.game._seat(seat), out)
        return out

    def _encoded(self, seat: int) -> Array:
        """`game.encode(observation(seat))` in one call, for a seat that is known to exist."""
        encoding = self.game._encoding
        scratch, out = np.empty(len(encoding.names), np.uint8), np.empty(self.game.encoded_size, np.float32)
        engine.encoded_one(self._slots, self.game._configs, seat, encoding.runs, encoding.scale, scratch, out)
        return out

    def view(self, seat: int) -> dict[str, Any]:
        """What the seat knows, as plain data, with None for secrets."""
        rules = self.game._rules
        observation = Named(self.observation(seat).view(rules.observation.dtype)[0])
        return rules.view(self._position, int(seat), observation)

    def describe(self, seat: int) -> str:
        """What the seat knows, in words."""
        lines = [self.game._rules.describe(self.view(seat), int(seat))]
        if self._over:
            winners = " and ".join(f"seat {winner}" for winner in self.winners())
            ending = "The game was cut short" if self.truncated else f"Won by {winners or 'nobody'}"
            lines.append(f"{ending}. Final scores: {', '.join(map(str, self.scores()))}.")
        elif seat == self.player:
            lines.append(f"Your actions: {'; '.join(map(self.game.action_name, self.legal_actions()))}.")
        return "\n".join(lines)

    def draw(self, seat: int, names: Sequence[str] | None = None) -> str:
        """What the seat knows, as an SVG picture of 960 by 720. `names` has one for each seat."""
        view, players = self.view(seat), self.game.num_players
        if names is None:
            names = [f"Seat {other}" for other in range(players)]
        if not all(isinstance(name, str) for name in checks.items(names, "names", players, players)):
            raise ValueError(f"names must be strings, not {checks.show(names)}")
        result = {"scores": self.scores(), "winners": self.winners(), "truncated": self.truncated}
        shown = {"seat_names": [name[:_LONGEST_NAME] for name in names], "result": result if self._over else None}
        return self.game._rules.draw(view | shown, int(seat))

    def _repr_svg_(self) -> str:
        """A notebook shows the game as the seat to move knows it, or else as seat 0 does."""
        return self.draw(max(self.player, 0))

    def _results(self) -> tuple[Array, Array]:
        scores = np.empty((1, self.game.num_players), np.int32)
        won = np.empty((1, self.game.num_players), np.bool_)
        rows.results_rows(self._slots, self.game._configs, scores, won)
        return scores[0], won[0]

    def scores(self) -> list[int]:
        """What each seat would score if the game ended now, secrets included."""
        return self._results()[0].tolist()

    def winners(self) -> list[int]:
        """The winning seats; empty unless the game has terminated."""
        return self._results()[1].nonzero()[0].tolist()

    def returns(self) -> list[float]:
        """The sum of each seat's rewards so far."""
        out = np.empty((1, self.game.num_players))
        rows.returns_rows(self._slots, self.game._configs, out)
        return out[0].tolist()

    def key(self) -> bytes:
        """Equal for equal positions, whatever dice are to come."""
        start = self._slots.dtype.fields["position"][1]  # type: ignore[index]
        return self._slots.tobytes()[start:]

    def copy(
        self,
        *,
        manual_chance: bool | None = None,
        auto_forced: bool | None = None,
        record: bool | None = None,
    ) -> "State":
        """An independent state with the same dice to come. Flags that are not given are kept."""
        twin = State(self.game, copy_records(self._slots), self._manual_chance, self._auto_forced)
        if manual_chance is not None:
            twin._manual_chance = checks.boolean(manual_chance, "manual_chance")
        if auto_forced is not None:
            twin._auto_forced = checks.boolean(auto_forced, "auto_forced")
        if self._events is not None if record is None else checks.boolean(record, "record"):
            twin._origin = self.to_dict() if self._events is None else self._origin
            twin._events = list(self._events or ())
        if manual_chance is not None or auto_forced is not None:
            twin._advance(-1)
        return twin

    def resample(self, seat: int, seed: int | None = None) -> "State":
        """A state that the seat cannot tell from this one, with secrets and dice drawn afresh and no record."""
        twin = self.copy(record=False)
        engine.resample_one(twin._slots, self.game._configs, self.game._seat(seat), np.uint64(checks.seed(seed)))
        # The player may be a rival whose legal actions depend on what was redrawn.
        engine.advance_one(twin._slots, self.game._configs, -1, False, False)
        return twin

    def record(self) -> Record:
        """All that has happened since recording began, secrets included."""
        if self._events is None:
            raise ValueError("this state keeps no record: pass record=True to new() or copy()")
        return Record(self.game, copy.deepcopy(self._origin), tuple(self._events))

    def history(self, seat: int) -> list[Event]:
        """The recorded events as the seat saw them: one that it did not see has None for a name."""
        return self.record()._seen_by(self.game._seat(seat))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, secrets and the dice to come included, for `Game.from_dict`."""
        return {
            "format": POSITION_FORMAT,
            **self.game._header(),
            **self.game._rules.to_dict(self._position),
            "dice": f"{self._slots['dice']['state'].item():016x}",
            "manual_chance": self._manual_chance,
            "auto_forced": self._auto_forced,
        }

    @classmethod
    def _from_dict(cls, game: "Game", data: Any) -> Self:
        if not isinstance(data, Mapping):
            raise ValueError(f"a position must be a dictionary, not {checks.show(data)}")
        checks.table({key: data[key] for key in _ENGINE_KEYS if key in data}, "the position", _ENGINE_KEYS)
        checks.integer(data["format"], "the position's format", 1, POSITION_FORMAT)
        game._check_header(data, "the position")
        if not isinstance(data["dice"], str) or not re.fullmatch("[0-9a-fA-F]{16}", data["dice"]):
            raise ValueError(f"dice must be 16 hexadecimal digits, not {checks.show(data['dice'])}")
        slots = np.zeros(1, game._slot_dtype)
        slots["dice"]["state"] = int(data["dice"], 16)
        own = {key: value for key, value in data.items() if key not in _ENGINE_KEYS}
        game._rules.from_dict(own, Named(slots[0]["position"]))
        try:
            return cls._start(game, slots, data["manual_chance"], data["auto_forced"], False)
        except BrokenRules:  # here the position is to blame
            seat = slots["player"].item()
            reason = "nobody is to move, but the game is not over" if seat == NOBODY else f"seat {seat} cannot move"
            raise ValueError(f"impossible position: {reason}") from None

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: Any) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        # Loaded without playing on, since resampling can leave a rival with a forced move.
        rest = {"_auto_forced": self._auto_forced, "_origin": self._origin, "_events": self._events}
        return self.game.from_dict, (self.to_dict() | {"auto_forced": False},), rest

    def __repr__(self) -> str:
        turn = "over" if self._over else "chance next" if self.is_chance else f"seat {self.player} to move"
        return f"<State of {self.game.name}, {turn}>"
