"""Lambda returns for games in which seats move in any order and are paid on anyone's turn."""

from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


@kernel
def lambda_returns(players: Array, rewards: Array, values: Array, ended: Array, trace: float, returns: Array) -> None:
    """Fill `returns` for every seat at every step, mixing in a seat's values only at its own decisions.

    `players` and `ended` are (steps, games). `rewards` and `returns` are (steps, games, seats), and
    `values` has one more step. The caller adds a truncated game's last values to its last rewards.
    The mover's return less its value is then the generalised advantage along that seat's decisions.
    """
    steps, games, seats = rewards.shape
    for step in range(steps - 1, -1, -1):
        for game in range(games):
            for seat in range(seats):
                if ended[step, game]:
                    future = 0.0
                elif step == steps - 1:
                    future = values[steps, game, seat]
                else:
                    future = returns[step + 1, game, seat]
                    if players[step + 1, game] == seat:
                        future = trace * future + (1 - trace) * values[step + 1, game, seat]
                returns[step, game, seat] = rewards[step, game, seat] + future
