"""The entry points of `gymnasium.make` and `make_vec`, which turn opponents' names into agents."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from gymnasium.vector import AutoresetMode

from paleogym.adapters.common import game_from
from paleogym.adapters.gym import SeatEnv, SeatVectorEnv
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.agents import load
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import MAX_SIZE
from paleogym.core.game import Game
from paleogym.util import checks


def _task(game: str | Game, role: str | None, options: Mapping[str, Any]) -> tuple[Game, Sequence[int]]:
    """The game to play, and the seats that the learner may have in it."""
    whole = game_from(game, options)
    if role is None:
        return whole, range(whole.num_players)
    roles = whole.internal.rules.roles
    if not roles:
        raise ValueError(f"{whole.name} has no roles, so no {checks.show(role)}")
    chosen = roles[checks.choice(role, "role", roles)]
    for key, value in chosen.options.items():
        if options.get(key, value) != value:
            raise ValueError(f"a role needs {key}={value!r}, not {checks.show(options[key])}")
    reward = whole.reward if isinstance(game, Game) or "reward" in options else "score"
    return Game(
        type(whole.internal.rules), whole.num_players, reward, whole.options | dict(chosen.options)
    ), chosen.seats


def one_seat_games(
    game: str | Game,
    num_envs: int,
    opponents: Any,
    seat: int | None,
    role: str | None,
    illegal: str,
    options: Mapping[str, Any],
) -> OneSeatGames:
    """`opponents` is one agent for all the other seats, or a list of them clockwise from the learner."""
    game, seats = _task(game, role, options)
    if seat is not None:
        if game.internal.seat(seat) not in seats:
            raise ValueError(f"seat must be one of {', '.join(map(str, seats))} for role={role!r}, not {seat}")
        seats = [seat]
    if opponents is None:
        opponents = "random" if role is None else "heuristic"  # a role needs partners who play theirs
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
    return OneSeatGames(game, checks.integer(num_envs, "num_envs", 1, MAX_SIZE), agents, seats, illegal)


class OneSeatEnv(SeatEnv):
    def __init__(
        self,
        game: str | Game,
        *,
        opponents: Any = None,
        seat: int | None = None,
        role: str | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(one_seat_games(game, 1, opponents, seat, role, illegal, options), render_mode)


class OneSeatVectorEnv(SeatVectorEnv):
    def __init__(
        self,
        game: str | Game,
        num_envs: int,
        *,
        opponents: Any = None,
        seat: int | None = None,
        role: str | None = None,
        illegal: str = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        games = one_seat_games(game, num_envs, opponents, seat, role, illegal, options)
        super().__init__(games, render_mode, autoreset_mode)
