"""One position in a slot of the engine, with its flags and its recorded events."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from paleogym.core import engine, rows
from paleogym.core.contract import PLAYING
from paleogym.core.engine import NOBODY
from paleogym.core.internal.game import GameInternal
from paleogym.core.records import Event, event
from paleogym.jit.structs import Array, Named, copy_records
from paleogym.util import checks
from paleogym.util.errors import BrokenRules, IllegalAction

POSITION_FORMAT = 1
_ENGINE_KEYS = ("format", "game", "version", "num_players", "options", "dice", "manual_chance", "auto_forced")


class StateInternal:
    def __init__(self, game: GameInternal, slots: Array, manual_chance: bool = False, auto_forced: bool = True) -> None:
        self.game = game
        self.slots = slots  # an array of one, which Python passes to a kernel faster than a record
        self.manual_chance = manual_chance
        self.auto_forced = auto_forced
        self.origin: dict[str, Any] | None = None  # where recording began, if not at the opening
        self.events: list[Event] | None = None

    def start(self, manual_chance: Any, auto_forced: Any, record: Any) -> Self:
        """Take a user's flags, and play whatever they make automatic."""
        self.manual_chance = checks.boolean(manual_chance, "manual_chance")
        self.auto_forced = checks.boolean(auto_forced, "auto_forced")
        self.events = [] if checks.boolean(record, "record") else None
        self.advance(-1)
        return self

    # Views of the slot. NumPy takes longer to make one than the engine takes to play a move.

    @cached_property
    def _player(self) -> Array:
        return self.slots["player"]

    @cached_property
    def legal(self) -> Array:
        return self.slots["legal"]

    @property
    def player(self) -> int:
        return self._player.item()

    @property
    def is_chance(self) -> bool:
        return self.player == NOBODY and not self.over

    @property
    def over(self) -> bool:
        return self.slots["status"].item() != PLAYING

    @property
    def position(self) -> Any:
        return Named(self.slots[0]["position"])

    def legal_actions(self) -> list[int]:
        return self.mask().nonzero()[0].tolist()

    def mask(self, seat: int | None = None) -> Array:
        """The legal actions of the player, or of any other acting seat."""
        mask = np.empty(self.game.num_actions, np.int8)
        if seat is None or seat == self.player:
            engine.mask_one(self.slots, mask)
        else:
            engine.mask_of_seat(self.slots, self.game.configs, seat, np.zeros_like(self.slots["legal"][0]), mask)
        return mask

    def allows(self, action: int) -> bool:
        return bool(self.legal.item(action >> 6) >> (action & 63) & 1)

    def action(self, action: Any, seat: int | None = None) -> int:
        """The id of any action of the game, legal now or not."""
        if type(action) in (int, np.int64) and 0 <= action < self.game.num_actions:  # the usual case, kept quick
            return int(action)
        if isinstance(action, str):
            found = self.game.action_ids.get(checks.plain(action))
            if found is not None:
                return found
            mover = self.player if seat is None else seat
            if mover >= 0 and (name := self.game.rules.read_action(self.position, mover, action)) is not None:
                return self.game.action_ids[checks.plain(name)]
        else:
            if getattr(action, "ndim", None) == 0:  # from NumPy, torch or JAX
                action = action.item()
            if checks.is_integer(action) and 0 <= action < self.game.num_actions:
                return int(action)
        raise self.refusal(action, seat=seat)

    def refusal(self, action: Any, place: str = "", seat: int | None = None) -> IllegalAction:
        if not self.over and not self.legal_actions():
            self.check_rules()  # a batch's row may be stuck, and then the action is not to blame
        names = self.game.action_names
        known = checks.is_integer(action) and 0 <= action < len(names)
        shown = f"{action} ({names[action]})" if known else checks.show(action)
        if self.over:
            reason = "the game is over"
        elif self.is_chance:
            reason = "chance comes next, so call step_chance"
        else:
            legal = ", ".join(f"{legal} ({names[legal]})" for legal in self.mask(seat).nonzero()[0])
            reason = f"the legal actions of seat {self.player if seat is None else seat} are {legal}"
        return IllegalAction(f"illegal action {shown}{place}: {reason}")

    def check_rules(self) -> None:
        """Raise BrokenRules if the game is not over but nothing can happen."""
        engine.advance_one(copy_records(self.slots), self.game.configs, -1, False, False)

    def advance(self, action: int) -> None:
        slots, configs = self.slots, self.game.configs
        if self.events is None:
            engine.advance_one(slots, configs, action, not self.manual_chance, self.auto_forced)
            return
        # The same play one event at a time, so that each can be named.
        while True:
            if action >= 0:
                kind = "forced" if len(self.legal_actions()) == 1 else "decision"
                self.events.append(event(kind, self.player, self.game.action_names[action]))
            engine.advance_one(slots, configs, action, False, False)
            if self.is_chance and not self.manual_chance:
                self.apply_outcome(engine.draw_outcome(slots, configs))
                action = -1
            elif self.auto_forced and len(legal := self.legal_actions()) == 1:
                action = legal[0]
            else:
                return

    def outcome_names(self) -> list[str]:
        position = self.position
        count = engine.count_outcomes(self.slots, self.game.configs) if self.is_chance else 0
        return [self.game.rules.chance_name(position, outcome) for outcome in range(count)]

    def apply_outcome(self, outcome: int) -> None:
        if self.events is not None:
            self.events.append(event("chance", None, self.game.rules.chance_name(self.position, outcome)))
        engine.apply_outcome(self.slots, self.game.configs, outcome)

    def acting(self) -> list[int]:
        """The seats that must decide now; more than one where moves are simultaneous."""
        seats = engine.acting_seats(self.slots, self.game.configs)
        return [seat for seat in range(self.game.num_players) if seats >> seat & 1]

    def encoded(self, seat: int) -> Array:
        """`game.encode(observation(seat))` in one call, for a seat that is known to exist."""
        encoding = self.game.encoding
        scratch, out = np.empty(len(encoding.names), np.uint8), np.empty(len(self.game.encoded_range[0]), np.float32)
        engine.encoded_one(self.slots, self.game.configs, seat, encoding.runs, encoding.scale, scratch, out)
        return out

    def results(self) -> tuple[Array, Array]:
        scores = np.empty((1, self.game.num_players), np.int32)
        won = np.empty((1, self.game.num_players), np.bool_)
        rows.results_rows(self.slots, self.game.configs, scores, won)
        return scores[0], won[0]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": POSITION_FORMAT,
            **self.game.header(),
            **self.game.rules.to_dict(self.position),
            "dice": f"{self.slots['dice']['state'].item():016x}",
            "manual_chance": self.manual_chance,
            "auto_forced": self.auto_forced,
        }


def stored_state(game: GameInternal, data: Any) -> StateInternal:
    """The inverse of `StateInternal.to_dict`, for data that nobody has checked."""
    if not isinstance(data, Mapping):
        raise ValueError(f"a position must be a dictionary, not {checks.show(data)}")
    checks.table({key: data[key] for key in _ENGINE_KEYS if key in data}, "the position", _ENGINE_KEYS)
    checks.integer(data["format"], "the position's format", 1, POSITION_FORMAT)
    game.check_header(data, "the position")
    if not isinstance(data["dice"], str) or not re.fullmatch("[0-9a-fA-F]{16}", data["dice"]):
        raise ValueError(f"dice must be 16 hexadecimal digits, not {checks.show(data['dice'])}")
    slots = np.zeros(1, game.slot_dtype)
    slots["dice"]["state"] = int(data["dice"], 16)
    own = {key: value for key, value in data.items() if key not in _ENGINE_KEYS}
    game.rules.from_dict(own, Named(slots[0]["position"]))
    try:
        return StateInternal(game, slots).start(data["manual_chance"], data["auto_forced"], False)
    except BrokenRules:  # here the position is to blame
        seat = slots["player"].item()
        reason = "nobody is to move, but the game is not over" if seat == NOBODY else f"seat {seat} cannot move"
        raise ValueError(f"impossible position: {reason}") from None
