"""Compare the chances that hints show with plain playouts, and fail unless 95% of them are within 5 points.

python tools/check_hints.py stone_age hints.jsonl
python tools/check_hints.py rise_of_tribes hints.jsonl --every-move --no-stop-early

Each result is added to the file at once, and a second run goes on where the first stopped. The reference shares no code
and no dice with a hint: the champion plays ordinary batches to the end.
"""

import json
import math
import random
import time
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Annotated, Any

import numpy as np
import typer
from drawn_positions import drawn_actions, replayed

import paleogym
from paleogym.agents.hints import advise, load_adviser
from paleogym.agents.registry import analyst_of
from paleogym.core.state import State

TOLERANCE = 0.05
TARGET = 0.95
REFERENCE = 4000  # playouts
BLOCK = 200
SETTLED = 0.03  # a reference stops early once the rest of it is so unlikely to change the verdict


def position(name: str, number: int) -> State:
    """The same number gives the same position."""
    game = paleogym.load(name, (4, 2, 3)[number % 3])
    return replayed(game, number, drawn_actions(game, number, analyst_of(game)))


def play_out(state: State, action: int, seeds: range) -> list[float]:
    """The mover's share of the win in each game."""
    game = state.game
    batch = game.batch(len(seeds), seeds[0], autoreset=False)
    for row, seed in enumerate(seeds):
        world = state.resample(state.player, seed)
        world.step(action)
        batch.set(row, world)
    load_adviser("champion", game, seeds[0]).take_turns(batch, np.full(len(seeds), (1 << game.num_players) - 1))
    ends = (batch.get(row) for row in range(len(seeds)))
    return [(state.player in end.winners()) / max(len(end.winners()), 1) for end in ends]


def chance_within(case: dict[str, Any]) -> float:
    """How likely the hint is to be within the tolerance of the whole reference, given the part that was played."""
    gap = case["reference"] - case["chance"]
    count = case["playouts"]
    if count == REFERENCE:
        return float(abs(gap) <= TOLERANCE)
    rate = (case["reference"] * count + 2) / (count + 4)
    final_gap = NormalDist(gap, math.sqrt(rate * (1 - rate) * (1 / count - 1 / REFERENCE)))
    return final_gap.cdf(TOLERANCE) - final_gap.cdf(-TOLERANCE)


def check(name: str, number: int, every_move: bool, stop_early: bool) -> dict[str, Any]:
    state = position(name, number)
    adviser = load_adviser("champion", state.game)
    start = time.process_time()
    rated = [advice for advice in advise(state, adviser, number) if advice.chance is not None]
    seconds = time.process_time() - start
    cases = []
    for advice in rated if every_move else [random.Random(-1 - number).choice(rated)]:
        wins: list[float] = []
        for first in range((number + 1) << 32, ((number + 1) << 32) + REFERENCE, BLOCK):
            wins += play_out(state, advice.action, range(first, first + BLOCK))
            case = advice._asdict() | {"reference": fmean(wins), "playouts": len(wins)}
            if stop_early and not SETTLED < chance_within(case) < 1 - SETTLED:
                break
        cases.append({key: case[key] for key in ("action", "chance", "low", "high", "reference", "playouts")})
    return {"game": name, "number": number, "rated": len(rated), "cpu_seconds": seconds, "cases": cases}


def main(
    game: str,
    results: Path,
    positions: int = 200,
    every_move: Annotated[bool, typer.Option(help="Check each rated move, not one of them at random.")] = False,
    stop_early: Annotated[bool, typer.Option(help="Stop a reference once its verdict is 97% sure.")] = True,
) -> None:
    paleogym.agents.rate_moves(position(game, 0), 1)  # so that no hint's time includes the loading of kernels
    results.touch()
    stored = map(json.loads, results.read_text().splitlines())
    done = {result["number"]: result for result in stored if result["game"] == game}
    for number in range(positions):
        if number not in done:
            done[number] = check(game, number, every_move, stop_early)
            with results.open("a") as file:
                print(json.dumps(done[number]), file=file)

    cases = [case for number in range(positions) for case in done[number]["cases"]]
    seconds = [done[number]["cpu_seconds"] for number in range(positions)]
    counted = fmean(abs(case["reference"] - case["chance"]) <= TOLERANCE for case in cases)
    expected = fmean(map(chance_within, cases))
    print(f"{len(cases)} chances, against a mean of {fmean(case['playouts'] for case in cases):,.0f} playouts")
    print(f"within 5 points: {counted:.1%} as played, and {expected:.1%} expected of the whole reference")
    print(f"CPU seconds of a hint: median {np.median(seconds):.1f}, 95th percentile {np.quantile(seconds, 0.95):.1f}")
    if expected < TARGET:
        raise SystemExit(f"fewer than {TARGET:.0%} are within 5 points")


if __name__ == "__main__":
    typer.run(main)
