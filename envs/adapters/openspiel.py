"""Any game as a Python `pyspiel.Game`, with explicit chance."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pyspiel

from paleogym.core.game import Game

# OpenSpiel wants bounds that a game's rules do not declare.
MAX_CHANCE_OUTCOMES, MAX_GAME_LENGTH = 4096, 1_000_000


class SpielState(pyspiel.State):
    """A `State` that stops at chance nodes. Seats that act at once move in turn, unseen by each other."""

    def __init__(self, game: "SpielGame") -> None:
        super().__init__(game)
        self.game_state = game.game.new(0, manual_chance=True, auto_forced=False)
        self.returns_at_decision = [0.0] * game.game.num_players
        # A digest of all that a seat has seen and done, which gives its information state perfect recall.
        self.memories = [b""] * game.game.num_players
        self._play_forced_moves()

    def current_player(self) -> int:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.game_state.is_chance else self.game_state.player

    def is_terminal(self) -> bool:
        return self.game_state.internal.over

    def _legal_actions(self, player: int) -> list[int]:
        return self.game_state.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Outcomes that have one name count as the first of them."""
        names = self.game_state.internal.outcome_names()
        if len(names) > MAX_CHANCE_OUTCOMES:
            raise ValueError(f"a chance node has {len(names)} outcomes, and the limit is {MAX_CHANCE_OUTCOMES}")
        return [(names.index(name), count / len(names)) for name, count in Counter(names).items()]

    def _apply_action(self, action: int) -> None:
        state = self.game_state
        if state.is_chance:
            state.step_chance(self._action_to_string(pyspiel.PlayerId.CHANCE, action))
            self._remember(None, action)
        else:
            returns = state.returns()
            self._play(action)
            self.returns_at_decision = returns
        self._play_forced_moves()

    def _play_forced_moves(self) -> None:
        """Each is remembered like any move, or its absence would tell the rivals that there was no choice."""
        while len(legal := self.game_state.legal_actions()) == 1:
            self._play(legal[0])

    def _play(self, action: int) -> None:
        mover = self.game_state.player
        self.game_state.step(action)
        self._remember(mover, action)

    def _remember(self, mover: int | None, action: int) -> None:
        state = self.game_state
        for seat, memory in enumerate(self.memories):
            seen = memory + state.observation(seat).tobytes() + (b"%d" % action if seat == mover else b"")
            self.memories[seat] = hashlib.blake2b(seen, digest_size=16).digest()

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self.game_state.game.action_name(action)
        names = self.game_state.internal.outcome_names()
        return names[action] if 0 <= action < len(names) else f"outcome {action}"

    def returns(self) -> list[float]:
        return self.game_state.returns()

    def rewards(self) -> list[float]:
        """Since the last decision."""
        return [now - before for now, before in zip(self.returns(), self.returns_at_decision, strict=True)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A state that the player cannot tell from this one. Its history, and the rivals' memories, start here."""
        twin = self.get_game().new_initial_state()
        twin.game_state = self.game_state.resample(player, int(sampler() * 2**53))
        twin.returns_at_decision = list(self.returns_at_decision)
        twin.memories = [self.memories[player]] * len(self.memories)
        twin._remember(None, 0)
        twin.memories[player] = self.memories[player]
        return twin

    def __str__(self) -> str:
        return json.dumps(self.game_state.internal.game.rules.to_dict(self.game_state.internal.position))


class Observer:
    """A seat's encoded observation, as OpenSpiel's `make_py_observer` wants it."""

    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self.perfect_recall = perfect_recall
        self.tensor = None if perfect_recall else np.zeros(game.encoded_size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.game_state.game.encode(state.game_state.observation(player))

    def string_from(self, state: SpielState, player: int) -> str:
        seen = state.memories[player] if self.perfect_recall else state.game_state.observation(player).tobytes()
        return f"seat {player}: {seen.hex()}"


class SpielGame(pyspiel.Game):
    """`registered` makes a subclass for each `Game`, since OpenSpiel builds a game from its class alone."""

    game: Game
    game_type: Any

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        game, rules = self.game, self.game.internal.rules
        reach = 1 if game.reward == "win" else rules.highest_score - min(rules.lowest_score, 0)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=MAX_CHANCE_OUTCOMES,
            num_players=game.num_players,
            min_utility=-float(reach),
            max_utility=float(reach),
            utility_sum=0.0 if self.game_type.utility == pyspiel.GameType.Utility.ZERO_SUM else None,
            max_game_length=MAX_GAME_LENGTH,
        )
        super().__init__(self.game_type, info, params or {})

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if params:
            raise ValueError(f"an observer of {self.game.name} takes no parameters, but was given {params}")
        if iig_obs_type is None:
            return Observer(self.game, perfect_recall=False)
        if not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError(
                f"an observer of {self.game.name} shows all that one seat knows, so it needs public_info=True and "
                "private_info=SINGLE_PLAYER"
            )
        return Observer(self.game, iig_obs_type.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return spiel_game, (self.game,)


@cache
def _registered(game: Game) -> str:
    options = hashlib.blake2b(json.dumps([game.reward, game.options], sort_keys=True).encode(), digest_size=4)
    name, kind = f"paleogym_{game.name}_v{game.version}_{game.num_players}p_{options.hexdigest()}", pyspiel.GameType
    game_type = kind(
        short_name=name,
        long_name=f"paleogym {game.name}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM if game.reward in ("win", "lead") else kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL if game.reward == "win" else kind.RewardModel.REWARDS,
        max_num_players=game.num_players,
        min_num_players=game.num_players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )
    pyspiel.register_game(game_type, type("SpielGame", (SpielGame,), {"game": game, "game_type": game_type}))
    return name


def spiel_game(game: Game) -> Any:
    """Register the game with OpenSpiel if it is new there, and load it."""
    return pyspiel.load_game(_registered(game))
