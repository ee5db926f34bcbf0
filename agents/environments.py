"""The entry points of `gymnasium.make` and `make_vec`, which turn opponents' names into agents."""

import copy
from collections.abc import Mapping
from typing import Any

from gymnasium.vector import AutoresetMode

from paleogym.adapters.common import game_from
from paleogym.adapters.gym import SeatEnv, SeatVectorEnv
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.agents import load
from paleogym.core import checks
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import MAX_SIZE
from paleogym.core.game import Game


def one_seat_games(
    game: str | Game, num_envs: int, opponents: Any, seat: int | None, illegal: str, options: Mapping[str, Any]
) -> OneSeatGames:
    """`opponents` is one agent for all the other seats, or a list of them clockwise from the learner."""
    game = game_from(game, options)
    others = game.num_players - 1
    given = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    if len(given) not in (1, others):
        raise ValueError(
            f"opponents must be one agent or a list of {others}, one for each other seat, not {len(given)}"
        )
    loaded: dict[Any, BatchAgent] = {}
    agents = []
    for opponent in given * (others // len(given)) if others else ():
        key = opponent if isinstance(opponent, str) else id(opponent)
        if key not in loaded:
            # A loaded agent keeps state by row, which two environments must not share. The seed is
            # fixed because the environment's own seed reaches the agent with each game.
            loaded[key] = load(copy.deepcopy(opponent) if isinstance(opponent, BatchAgent) else opponent, game, 0)
        agents.append(loaded[key])
    return OneSeatGames(game, checks.integer(num_envs, "num_envs", 1, MAX_SIZE), agents, seat, illegal)


class OneSeatEnv(SeatEnv):
    def __init__(
        self,
        game: str | Game,
        *,
        opponents: Any = "random",
        seat: int | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(one_seat_games(game, 1, opponents, seat, illegal, options), render_mode)


class OneSeatVectorEnv(SeatVectorEnv):
    def __init__(
        self,
        game: str | Game,
        num_envs: int,
        *,
        opponents: Any = "random",
        seat: int | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        super().__init__(one_seat_games(game, num_envs, opponents, seat, illegal, options), render_mode, autoreset_mode)
