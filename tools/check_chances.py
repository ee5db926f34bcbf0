"""Compare agents' own chances of winning after every legal move with those of `rate_moves`.

python tools/check_chances.py stone_age docs/results/stone_age/rated_moves.jsonl champion-v1 runs/mine

The file keeps the ratings, which are slow to make and do not depend on the agents. Any that it lacks are added.
"""

import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any

import typer

import paleogym
from paleogym.agents.networks.values import chances_from_returns
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State

PLAYERS = 4
RATER = "champion-v1"
# Who plays up to the position: the first seat, and the others. The positions take these in turn.
TABLES = ((RATER, RATER), ("easy", "easy"), ("heuristic", RATER), ("random", "random"))
PLAYOUTS = 100  # for each legal move. The best get more, and none gets under a quarter of that.
WORLDS = 16  # over which an agent's chance after a move is averaged


def rated_position(game: Game, number: int) -> dict[str, Any]:
    """A decision at random from a game of its own."""
    first, others = (paleogym.agents.load(agent, game, number) for agent in TABLES[number % len(TABLES)])
    state = game.new(number)
    actions = []
    while state.player >= 0:
        actions.append(int((first if state.player == 0 else others).act(state)))
        state.step(actions[-1])
    actions = actions[: random.Random(number).randrange(len(actions))]
    state = replayed(game, number, actions)
    playouts = PLAYOUTS * len(state.legal_actions())
    moves = paleogym.agents.rate_moves(state, playouts, number, agent=RATER, threads=1)
    return {"actions": actions, "moves": [[move.action, round(move.win_rate, 4)] for move in moves]}


def replayed(game: Game, seed: int, actions: list[int]) -> State:
    state = game.new(seed)
    for action in actions:
        state.step(action)
    return state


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
