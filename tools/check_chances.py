"""Compare agents' own chances of winning after every legal move with those of `rate_moves`.

python tools/check_chances.py stone_age docs/results/stone_age/rated_moves.jsonl champion-v1 runs/mine

The file keeps the ratings, which are slow to make, and any that it lacks are added. The champion plays on in them, so
delete the file when that changes.
"""

import json
from pathlib import Path
from statistics import fmean
from typing import Any

import typer
from drawn_positions import drawn_actions, replayed

import paleogym
from paleogym.agents.networks.values import chances_from_returns
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State

PLAYERS = 4
STRONG_PLAYER = "champion-v1"  # in the games that the positions come from
PLAYOUTS = 400  # for each legal move. The best get more, and none gets under a quarter of that.
WORLDS = 16  # over which an agent's chance after a move is averaged


def rated_position(game: Game, number: int) -> dict[str, Any]:
    actions = drawn_actions(game, number, STRONG_PLAYER)
    state = replayed(game, number, actions)
    playouts = PLAYOUTS * len(state.legal_actions())
    moves = paleogym.agents.rate_moves(state, playouts, number, threads=1)
    return {"actions": actions, "moves": [[move.action, round(move.win_rate, 4)] for move in moves]}


def chance_after(agent: BatchAgent, state: State, action: int) -> float:
    """The mover's, as the agent sees it at the next decision."""
    chances = []
    for seed in range(WORLDS):
        world = state.resample(state.player, seed)
        world.step(action)
        if world.player < 0:
            chances.append((state.player in world.winners()) / max(len(world.winners()), 1))
        else:
            chances.append(chances_from_returns(state.game, agent.policy(world).values)[state.player])
    return fmean(chances)


def main(game: str, ratings: Path, agents: list[str], positions: int = 200) -> None:
    loaded = paleogym.load(game, PLAYERS)
    ratings.touch()
    rated = [json.loads(line) for line in ratings.read_text().splitlines()][:positions]
    for number in range(len(rated), positions):
        rated.append(rated_position(loaded, number))
        with ratings.open("a") as file:
            print(json.dumps(rated[-1], separators=(",", ":")), file=file)

    for name in agents:
        agent = paleogym.agents.load(name, loaded, 0)
        gaps = []
        for number, position in enumerate(rated):
            state = replayed(loaded, number, position["actions"])
            gaps += [abs(chance_after(agent, state, action) - rate) for action, rate in position["moves"]]
        print(f"{name}: {100 * fmean(gaps):.1f} points off on average, over {len(gaps):,} moves")


if __name__ == "__main__":
    typer.run(main)
