"""`State`: one game in progress, for search, scripts and tests."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from paleogym.core import engine, rows
from paleogym.core.board import picture_of
from paleogym.core.commentary import sentence, whose
from paleogym.core.contract import TERMINATED, TRUNCATED
from paleogym.core.internal.state import StateInternal
from paleogym.core.prose import commentary_for
from paleogym.core.records import AnyGame, Event, Record, seen_by
from paleogym.jit.structs import Array, Named, copy_records
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

_LONGEST_NAME = 100  # more than any drawing has room for
_NAME_IN_HEADING = 20


class State:
    """One game in progress, made by `Game.new`, `Game.from_dict` or `Batch.get`.

    By default every step is a real decision, because the engine plays the dice and the forced moves. Scores and
    returns are in seat order, from seat 0. `copy.deepcopy` and `pickle` keep the position and the dice to come.

    Attributes:
        game: The `Game` that is being played.
    """

    def __init__(self, game: AnyGame, source: StateInternal | Array) -> None:
        self.game = game
        self.internal = source if isinstance(source, StateInternal) else StateInternal(game.internal, source)

    @property
    def player(self) -> int:
        """The seat to move. It is -1 at a chance node and once the game is over."""
        return self.internal.player

    @property
    def terminated(self) -> bool:
        """Whether the game has ended by its rules."""
        return self.internal.slots["status"].item() == TERMINATED

    @property
    def truncated(self) -> bool:
        """Whether a limit such as `max_rounds` has cut the game short. Such a game is not `terminated`."""
        return self.internal.slots["status"].item() == TRUNCATED

    @property
    def is_chance(self) -> bool:
        """Whether a die or a card comes next. Only a state with `manual_chance` stops there."""
        return self.internal.is_chance

    def legal_actions(self) -> list[int]:
        """The ids of the actions that the seat to move may play."""
        return self.internal.mask().nonzero()[0].tolist()

    def step(self, action: int | str) -> None:
        """Play an action, given by its id or its name.

        Raises:
            IllegalAction: The action is not legal. The message lists the legal ones, and nothing has changed.
        """
        internal = self.internal
        action = internal.action(action)
        if not internal.allows(action):
            raise internal.refusal(action)
        internal.advance(action)

    def chance_outcomes(self) -> list[tuple[str, float]]:
        """The name and probability of each outcome. The list is empty unless `is_chance`."""
        names = self.internal.outcome_names()
        return [(name, names.count(name) / len(names)) for name in dict.fromkeys(names)]

    def step_chance(self, name: str) -> None:
        """Play one of the `chance_outcomes`, such as the one that a real table produced."""
        names = self.internal.outcome_names()
        for outcome, candidate in enumerate(names):
            if isinstance(name, str) and checks.plain(name) == checks.plain(candidate):
                self.internal.apply_outcome(outcome)
                self.internal.advance(-1)
                return
        reason = f"the outcomes are {', '.join(dict.fromkeys(names))}" if names else "chance is not next"
        raise IllegalAction(f"illegal chance outcome {checks.show(name)}: {reason}")

    def observation(self, seat: int) -> Array:
        """What the seat knows, as the `uint8` values that `Game.observation_names` names. The seat comes first."""
        game, out = self.internal.game, np.zeros(len(self.game.observation_names), np.uint8)
        engine.observe_one(self.internal.slots, game.configs, game.seat(seat), out)
        return out

    def view(self, seat: int) -> dict[str, Any]:
        """What the seat knows, as plain data, with None for secrets."""
        rules = self.internal.game.rules
        observation = Named(self.observation(seat).view(rules.observation.dtype)[0])
        return rules.view(self.internal.position, int(seat), observation)

    def describe(self, seat: int) -> str:
        """What the seat knows, in words."""
        rules = self.internal.game.rules
        view = self.view(seat)
        commentary = commentary_for(rules, int(seat))
        lines = [rules.describe(view, int(seat))]
        if self.internal.over:
            winners = " and ".join(f"seat {winner}" for winner in self.winners())
            ending = "The game was cut short" if self.truncated else f"Won by {winners or 'nobody'}"
            lines.append(f"{ending}. Final scores: {', '.join(map(str, self.scores()))}.")
        elif self.is_chance:
            lines.append("Chance comes next.")
        elif seat != self.player:
            lines.append(commentary.meanwhile(view))
        else:
            lines.append(commentary.prompt(view))
            lines.append(f"Your actions: {'; '.join(map(self.game.action_name, self.legal_actions()))}.")
        return "\n".join(lines)

    def draw(self, seat: int, names: Sequence[str] | None = None) -> str:
        """What the seat knows, as an SVG picture of 960 by 720. `names` has one for each seat."""
        view, players = self.view(seat), self.game.num_players
        if names is None:
            names = [f"Seat {other}" for other in range(players)]
        if not all(isinstance(name, str) for name in checks.items(names, "names", players, players)):
            raise ValueError(f"names must be strings, not {checks.show(names)}")
        names = [name[:_LONGEST_NAME] for name in names]
        result = {"scores": self.scores(), "winners": self.winners(), "truncated": self.truncated}
        view = view | {"result": result if self.internal.over else None}
        rules = self.internal.game.rules
        commentary = rules.commentary(int(seat), names, rules)
        board = commentary.board(view, narrow=False)
        if board is None:
            return rules.draw(view | {"seat_names": names}, int(seat))
        words = commentary.prompt(view) if seat == self.player else commentary.meanwhile(view)
        viewer = sentence(f"{whose(names[seat][:_NAME_IN_HEADING])} view")
        return picture_of(board, commentary.title or rules.name, viewer, words)

    def _repr_svg_(self) -> str:
        """A notebook shows the game as the seat to move knows it, or else as seat 0 does."""
        return self.draw(max(self.player, 0))

    def scores(self) -> list[int]:
        """What each seat would score if the game ended now, secret points included."""
        return self.internal.results()[0].tolist()

    def score_parts(self, seat: int) -> dict[str, int]:
        """Where a seat's points come from, such as `{"buildings": 61, "starvation": -20, ...}`.

        The parts add up to `scores()[seat]`, so they include secret points. A game that names no parts has one, called
        `"score"`.
        """
        game = self.internal.game
        parts = game.rules.score_parts(self.internal.position, game.seat(seat))
        return {name: int(points) for name, points in parts.items()} or {"score": self.scores()[seat]}

    def winners(self) -> list[int]:
        """The winning seats. The list is empty unless the game has terminated."""
        return self.internal.results()[1].nonzero()[0].tolist()

    def returns(self) -> list[float]:
        """The sum of each seat's rewards so far."""
        out = np.empty((1, self.game.num_players))
        rows.returns_rows(self.internal.slots, self.internal.game.configs, out)
        return out[0].tolist()

    def key(self) -> bytes:
        """A hashable value that is equal for equal positions, whatever dice are to come. It is not a stored format."""
        return self.internal.slots.view(np.uint8)[self.internal.game.key_bytes].tobytes()

    def copy(
        self, *, manual_chance: bool | None = None, auto_forced: bool | None = None, record: bool | None = None
    ) -> "State":
        """An independent state with the same dice to come. The flags are those of `Game.new`, and None keeps one."""
        own = self.internal
        twin = StateInternal(own.game, copy_records(own.slots), own.manual_chance, own.auto_forced)
        if manual_chance is not None:
            twin.manual_chance = checks.boolean(manual_chance, "manual_chance")
        if auto_forced is not None:
            twin.auto_forced = checks.boolean(auto_forced, "auto_forced")
        if own.events is not None if record is None else checks.boolean(record, "record"):
            twin.origin = own.to_dict() if own.events is None else own.origin
            twin.events = list(own.events or ())
        if manual_chance is not None or auto_forced is not None:
            twin.advance(-1)
        return State(self.game, twin)

    def resample(self, seat: int, seed: int | None = None) -> "State":
        """A state that the seat cannot tell from this one, with secrets and dice drawn afresh and no record."""
        game, twin = self.internal.game, self.copy(record=False)
        engine.resample_one(twin.internal.slots, game.configs, game.seat(seat), np.uint64(checks.seed(seed)))
        # The player may be a rival whose legal actions depend on what was redrawn.
        engine.advance_one(twin.internal.slots, game.configs, -1, False, False)
        return twin

    def record(self) -> Record:
        """All that has happened since recording began, secrets included. It needs `record=True`."""
        if self.internal.events is None:
            raise ValueError("this state keeps no record: pass record=True to new() or copy()")
        return Record(self.game, copy.deepcopy(self.internal.origin), tuple(self.internal.events))

    def history(self, seat: int) -> list[Event]:
        """The recorded events as the seat saw them, each as `(kind, seat, name)`.

        A hidden event's name is None. A rival's forced move has the kind `"decision"`, unless the game's legal actions
        never depend on a secret.
        """
        return seen_by(self.record(), self.internal.game.seat(seat))

    def to_dict(self) -> dict[str, Any]:
        """The position as plain JSON for `Game.from_dict`, with its secrets and the dice to come."""
        return self.internal.to_dict()

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: Any) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        # Loaded without playing on, since resampling can leave a rival with a forced move.
        own = self.internal
        rest: dict[str, Any] = {"_auto_forced": own.auto_forced, "_origin": own.origin, "_events": own.events}
        rest["history"] = {field: own.slots["position"][field].copy() for field in own.game.rules.history_fields}
        return self.game.from_dict, (self.to_dict() | {"auto_forced": False},), rest

    def __setstate__(self, rest: dict[str, Any]) -> None:
        own = self.internal
        own.auto_forced, own.origin, own.events = rest["_auto_forced"], rest["_origin"], rest["_events"]
        for field, value in rest.get("history", {}).items():
            own.slots["position"][field] = value

    def __repr__(self) -> str:
        turn = "over" if self.internal.over else "chance next" if self.is_chance else f"seat {self.player} to move"
        return f"<State of {self.game.name}, {turn}>"
