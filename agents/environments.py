"""The entry points of `gymnasium.make` and `make_vec`, which turn opponents' names into agents."""

import copy
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from gymnasium.vector import AutoresetMode

from paleogym.adapters.common import game_from
from paleogym.adapters.gym import SeatEnv
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.adapters.vector import SeatVectorEnv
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


def _load_opponents(game: Game, default: str, opponents: Any) -> list[BatchAgent]:
    """An agent for each other seat, clockwise from the learner, given one for all of them or a list."""
    others = game.num_players - 1
    given = list(opponents) if isinstance(opponents, list | tuple) else [default if opponents is None else opponents]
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
    return agents


def one_seat_games(
    game: str | Game,
    num_envs: int,
    *,
    opponents: Any = None,
    seat: int | None = None,
    role: str | None = None,
    illegal: str = "forfeit",
    mask_in_observation: bool = False,
    max_episode_steps: int | None = None,
    **options: Any,
) -> OneSeatGames:
    """The games behind any one-seat environment. `OneSeatEnv` explains the keywords."""
    game, seats = _task(game, role, options)
    if seat is not None:
        if game.internal.seat(seat) not in seats:
            raise ValueError(f"seat must be one of {', '.join(map(str, seats))} for role={role!r}, not {seat}")
        seats = [seat]
    default = "random" if role is None else "heuristic"  # a role needs partners who play theirs
    return OneSeatGames(
        game,
        checks.integer(num_envs, "num_envs", 1, MAX_SIZE),
        seats=seats,
        opponents=opponents,
        load_opponents=partial(_load_opponents, game, default),
        illegal=illegal,
        mask_in_observation=mask_in_observation,
        max_episode_steps=max_episode_steps,
    )


class OneSeatEnv(SeatEnv):
    """What `gymnasium.make(ID, ...)` returns.

    Args:
        game: A name or a `Game`. The id supplies it.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`, each of which shows what the learner knows.
        **keywords: Those below. Any others, such as `players` and `reward`, go to `paleogym.load`.

    Keyword Args:
        opponents (Any): One agent for all other seats, or a list clockwise from the learner. The default is
            `"random"`.
        seat (int): The learner's seat. By default it is drawn for each game.
        role (str): One of the game's short tasks, if it has any. The defaults are then `"heuristic"` opponents and
            `reward="score"`.
        illegal (str): What an action that the mask forbids does: `"forfeit"`, the default, or `"raise"`.
        mask_in_observation (bool): Make an observation `{"observation", "action_mask"}` instead of an array.
        max_episode_steps (int): Truncate an episode after this many of the learner's steps.
    """

    def __init__(self, game: str | Game, *, render_mode: str | None = None, **keywords: Any) -> None:
        super().__init__(one_seat_games(game, 1, **keywords), render_mode)


class OneSeatVectorEnv(SeatVectorEnv):
    """What `gymnasium.make_vec(ID, num_envs, ...)` returns.

    Args:
        game: A name or a `Game`. The id supplies it.
        num_envs: The number of games.
        render_mode: As for `OneSeatEnv`.
        autoreset_mode: Any of Gymnasium's three, or its name.
        **keywords: As for `OneSeatEnv`.
    """

    def __init__(
        self,
        game: str | Game,
        num_envs: int,
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        super().__init__(one_seat_games(game, num_envs, **keywords), render_mode, autoreset_mode)
